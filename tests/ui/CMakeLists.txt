headroom_library(test_driver SOURCES driver.cpp PUBLIC headroom::test_support headroom::ui_shell)

headroom_test(annotate LINKS headroom::test_driver)
headroom_test(document LINKS headroom::test_driver)
headroom_test(window LINKS headroom::test_driver)
headroom_test(exchange LINKS headroom::test_driver)
headroom_test(quick LINKS headroom::test_driver)
headroom_test(results LINKS headroom::test_driver)
headroom_test(tools LINKS headroom::test_driver)

headroom_library(test_driver SOURCES driver.cpp PUBLIC headroom::test_support headroom::ui_shell)

headroom_test(annotate LINKS headroom::test_driver)
headroom_test(document LINKS headroom::test_driver)
headroom_test(window LINKS headroom::test_driver)
headroom_test(exchange LINKS headroom::test_driver)

headroom_test(window LINKS headroom::ui_shell)

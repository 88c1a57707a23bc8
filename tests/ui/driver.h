#pragma once

#include "tests/support/qt_test.h"
#include "ui/annotate/canvas.h"
#include "ui/shell/main_window.h"

#include <QAbstractButton>
#include <QAbstractItemView>

/// Waits for what a worker or a thread brings about, however slow the machine is.
#define AWAIT(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, 180'000)

namespace headroom::ui {
class Banner;
}

namespace headroom::test {

/// A real main window with a scratch folder of its own, and a user's hands.
class Driver {
public:
    Driver();

    /// Closes the window without asking, and opens a new one.
    void restart();
    void open(const Path& project, ui::MainWindow::Page page);

    template <typename Widget>
    Widget* find(QAnyStringView name = {}) const
    {
        return window->findChild<Widget*>(name);
    }

    const Dataset& dataset() const { return window->document().dataset(); }
    ui::Canvas* canvas() const { return find<ui::Canvas>(); }
    ui::Banner* bannerWith(const QString& text) const;
    int rowsOf(const char* view) const
    {
        return find<QAbstractItemView>(view)->model()->rowCount();
    }
    bool isUsable(const char* button) const;

    void click(const char* button) const;
    void clickTab(const char* tabs, int index) const;
    void clickRow(const char* view, int row) const;
    void clickChild(const char* tree, int heading, int row) const;
    void type(const char* field, const QString& text) const;
    /// Such as "Ctrl+Z", to whatever has the focus.
    void press(const char* keys) const;
    void drop(const Path& path) const;
    /// On the canvas, in the image's pixels.
    void drag(Point from, Point to, Qt::KeyboardModifiers modifiers = {}) const;
    void clickAt(Point point, Qt::KeyboardModifiers modifiers = {}) const;
    QPoint onCanvas(Point point) const;

    Scratch scratch;
    std::unique_ptr<ui::MainWindow> window;
};

} // namespace headroom::test

#include "tests/ui/driver.h"

#include "ui/widgets/banner.h"
#include "ui/widgets/theme.h"

#include <QLineEdit>
#include <QMimeData>
#include <QSettings>
#include <QTabBar>
#include <QTabWidget>

namespace headroom::test {

Driver::Driver()
{
    QCoreApplication::setOrganizationName("Test");
    QSettings::setDefaultFormat(QSettings::IniFormat);
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, pathToQString(scratch.path()));
    QSettings().setValue("suggestAsYouGo", false); // It would download a model.
    ui::applyTheme();
    restart();
}

void Driver::restart()
{
    window.reset();
    window = std::make_unique<ui::MainWindow>(scratch / "projects");
    window->show();
    window->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(window.get()));
}

void Driver::open(const Path& project, ui::MainWindow::Page page)
{
    window->openProject(project, page);
    AWAIT(window->document().isOpen() &&
          (page != ui::MainWindow::Page::Annotate || canvas()->hasPicture()));
}

ui::Banner* Driver::bannerWith(const QString& text) const
{
    for (ui::Banner* banner : window->findChildren<ui::Banner*>()) {
        if (banner->isVisible() && banner->text().contains(text))
            return banner;
    }
    return nullptr;
}

bool Driver::isUsable(const char* button) const
{
    const auto* found = find<QAbstractButton>(button);
    return found && found->isVisible() && found->isEnabled();
}

void Driver::click(const char* button) const
{
    AWAIT(isUsable(button));
    QTest::mouseClick(find<QAbstractButton>(button), Qt::LeftButton);
}

void Driver::clickTab(const char* tabs, int index) const
{
    QTabBar* bar = find<QTabWidget>(tabs)->tabBar();
    QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
}

void Driver::clickRow(const char* view, int row) const
{
    const auto* list = find<QAbstractItemView>(view);
    AWAIT(list->isVisible() && list->model()->rowCount() > row);
    QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                      list->visualRect(list->model()->index(row, 0)).center());
}

void Driver::clickChild(const char* tree, int heading, int row) const
{
    auto* view = find<QAbstractItemView>(tree);
    const QModelIndex index = view->model()->index(row, 0, view->model()->index(heading, 0));
    view->scrollTo(index);
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->visualRect(index).center());
}

void Driver::type(const char* field, const QString& text) const
{
    auto* edit = find<QLineEdit>(field);
    edit->setFocus();
    edit->selectAll();
    QTest::keyClicks(edit, text);
}

void Driver::press(const char* keys) const
{
    const QKeyCombination combination = QKeySequence(keys)[0];
    QTest::keyClick(window->focusWidget(), combination.key(), combination.keyboardModifiers());
}

void Driver::drop(const Path& path) const
{
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(pathToQString(path))});
    QDragEnterEvent entering({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent dropping({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(window.get(), &entering);
    QCoreApplication::sendEvent(window.get(), &dropping);
}

QPoint Driver::onCanvas(Point point) const
{
    return canvas()->viewport().transform().map(QPointF(point.x, point.y)).toPoint();
}

void Driver::clickAt(Point point, Qt::KeyboardModifiers modifiers) const
{
    QTest::mouseClick(canvas(), Qt::LeftButton, modifiers, onCanvas(point));
}

void Driver::drag(Point from, Point to, Qt::KeyboardModifiers modifiers) const
{
    QTest::mousePress(canvas(), Qt::LeftButton, modifiers, onCanvas(from));
    QTest::mouseMove(canvas(), onCanvas(to));
    QTest::mouseRelease(canvas(), Qt::LeftButton, modifiers, onCanvas(to));
}

} // namespace headroom::test

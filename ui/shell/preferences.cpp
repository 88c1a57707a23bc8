#include "ui/shell/preferences.h"

#include "engine/commands/project/contents.h"
#include "engine/core/qt_strings.h"

#include <QMainWindow>
#include <QSettings>
#include <QSplitter>

namespace headroom::ui {

Theme preferredTheme()
{
    return static_cast<Theme>(
        std::clamp(QSettings().value("theme").toInt(), 0, static_cast<int>(Theme::Dark)));
}

void setPreferredTheme(Theme theme)
{
    QSettings().setValue("theme", static_cast<int>(theme));
    applyTheme(theme);
}

std::vector<Path> recentProjects()
{
    std::vector<Path> projects;
    for (const QString& entry : QSettings().value("recent").toStringList()) {
        if (isProject(toPath(entry)))
            projects.push_back(toPath(entry));
    }
    return projects;
}

void addRecentProject(const Path& project)
{
    QSettings settings;
    QStringList entries =
        QStringList(pathToQString(project)) + settings.value("recent").toStringList();
    entries.removeDuplicates();
    settings.setValue("recent", entries.mid(0, 8));
}

void saveLayout(const QMainWindow& window)
{
    QSettings settings;
    settings.setValue("layout/window", window.saveGeometry());
    for (const QSplitter* splitter : window.findChildren<QSplitter*>())
        settings.setValue("layout/" + splitter->objectName(), splitter->saveState());
}

void restoreLayout(QMainWindow& window)
{
    const QSettings settings;
    window.restoreGeometry(settings.value("layout/window").toByteArray());
    for (QSplitter* splitter : window.findChildren<QSplitter*>())
        splitter->restoreState(settings.value("layout/" + splitter->objectName()).toByteArray());
}

} // namespace headroom::ui

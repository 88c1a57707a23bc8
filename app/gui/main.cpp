#include "engine/core/qt_strings.h"
#include "engine/core/version.h"
#include "engine/system/projects_folder.h"
#include "ui/shell/main_window.h"
#include "ui/shell/preferences.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QStandardPaths>
#include <QStyleHints>
#include <QTranslator>

#include <opencv2/core/utility.hpp>

#include <iostream>

using namespace headroom;
using ui::MainWindow;

namespace {

/// The libraries in the Linux archive would look for their settings where they were built.
void usePackagedSettings()
{
    std::error_code notLinux;
    const Path share =
        fs::read_symlink("/proc/self/exe", notLinux).parent_path() / "../share/headroom";
    if (notLinux || !fs::exists(share / "fonts.conf"))
        return;
    for (const auto& [name, place] : {std::pair{"FONTCONFIG_FILE", share / "fonts.conf"},
                                      {"FONTCONFIG_PATH", "/etc/fonts"},
                                      {"XKB_CONFIG_ROOT", "/usr/share/X11/xkb"},
                                      {"XLOCALEDIR", "/usr/share/X11/locale"}}) {
        if (!qEnvironmentVariableIsSet(name))
            qputenv(name, toUtf8(place));
    }
}

} // namespace

int main(int argc, char* argv[])
{
    usePackagedSettings();
    const QApplication application(argc, argv);
    // OpenCV's threads would spin on the cores that a worker needs, long after each small job.
    cv::setNumThreads(0);
    QApplication::setOrganizationName("Headroom");
    QApplication::setApplicationName("Headroom");
    QApplication::setDesktopFileName("headroom");
    QApplication::setApplicationVersion(toQString(productVersion()));

    const QMap<QString, MainWindow::Page> pages{
        {"dataset", MainWindow::Page::Dataset}, {"annotate", MainWindow::Page::Annotate},
        {"train", MainWindow::Page::Train},     {"review", MainWindow::Page::Review},
        {"export", MainWindow::Page::Export},   {"predict", MainWindow::Page::Predict}};
    const QCommandLineOption pageOption(
        "page", "The page to open: " + pages.keys().join(", ") + ".", "name", "dataset");
    QCommandLineParser parser;
    parser.setApplicationDescription("The Headroom workbench.");
    parser.addPositionalArgument("project", "A project's folder.", "[project]");
    parser.addOption(pageOption);
    parser.addHelpOption();
    parser.addVersionOption();

    constexpr int badUsage = 2;
    if (!parser.parse(QApplication::arguments())) {
        std::cerr << "error: " << parser.errorText().toStdString() << '\n';
        return badUsage;
    }
    parser.process(application);
    const QString page = parser.value(pageOption);
    if (!pages.contains(page)) {
        std::cerr << "error: There is no page named '" << page.toStdString() << "'; choose one of "
                  << pages.keys().join(", ").toStdString() << ".\n";
        return badUsage;
    }

    QTranslator translator;
    if (translator.load(QLocale(), "headroom", "_",
                        QApplication::applicationDirPath() + "/translations"))
        QApplication::installTranslator(&translator);
    const auto followTheme = [] { ui::applyTheme(ui::preferredTheme()); };
    followTheme();
    QObject::connect(QApplication::styleHints(), &QStyleHints::colorSchemeChanged, &application,
                     followTheme, Qt::QueuedConnection);
    MainWindow window(projectsFolderFor(
        toPath(QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation)),
        toPath(QStandardPaths::writableLocation(QStandardPaths::HomeLocation))));
    window.show();
    if (const QStringList projects = parser.positionalArguments(); !projects.isEmpty())
        window.openProject(toPath(projects.first()), pages[page]);
    else if (const std::vector<Path> recent = ui::recentProjects(); !recent.empty())
        window.openProject(recent.front(), pages[page]);
    return QApplication::exec();
}

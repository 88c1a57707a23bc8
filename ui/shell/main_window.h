#pragma once

#include "engine/formats/import.h"
#include "ui/widgets/background_task.h"

#include <QMainWindow>

class QActionGroup;
class QStackedWidget;
class QToolBar;

namespace headroom::ui {

class Banner;
class DatasetPage;
class TrainPage;

/// The workbench: menus, the pages, and which project is open.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    enum class Page { Dataset, Train };

    /// New projects, the sample among them, are proposed inside `projectsFolder`.
    explicit MainWindow(Path projectsFolder, QWidget* parent = nullptr);

    void openProject(const Path& folder, Page page = Page::Dataset);
    void showPage(Page page);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void makeMenus();
    void makeNavigation();
    void makeBody();

    void askForProject();
    void askForImport(const ImportRequest& request, const std::optional<Path>& project);
    void trySample();
    /// Runs `prepare` and then reads the project, both in the background.
    void load(const Path& folder, const BackgroundTask::Work& prepare,
              const std::function<void()>& onShown);
    void updateActions();

    Path m_projectsFolder;
    std::optional<Path> m_project;
    std::function<void()> m_retry; ///< Offered if the current task fails.
    QActionGroup* m_projectActions;
    QActionGroup* m_pageActions;
    QToolBar* m_navigation;
    Banner* m_banner;
    QStackedWidget* m_pages;
    DatasetPage* m_datasetPage;
    TrainPage* m_trainPage;
    BackgroundTask m_task;
};

} // namespace headroom::ui

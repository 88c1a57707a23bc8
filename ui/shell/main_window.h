#pragma once

#include "ui/document/image_list_model.h"

#include <QMainWindow>

class QActionGroup;
class QStackedWidget;
class QToolBar;

namespace headroom {
struct TrainingOverview;
}

namespace headroom::ui {

class AnnotatePage;
class Banner;
class DatasetPage;
class PredictPage;
class ProjectActions;
class TrainPage;

/// The workbench: menus, the pages, and the ways from one page to another.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    enum class Page { Dataset, Annotate, Train, Review, Export, Predict };

    /// New projects, the sample among them, are proposed inside `projectsFolder`.
    explicit MainWindow(Path projectsFolder, QWidget* parent = nullptr);
    ~MainWindow() override;

    void openProject(const Path& folder, Page page = Page::Dataset);
    void showPage(Page page);
    Document& document() { return m_document; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void makeNavigation();
    void makeFileMenu();
    void makeOtherMenus();
    void makeBody();
    void reportStoring();
    void enterProject(const TrainingOverview& overview, bool isSample);
    void annotate(ImageId id, const std::optional<Box>& place);

    Document m_document;
    ImageListModel m_images;
    Page m_firstPage = Page::Dataset; ///< Of the project that is being opened.
    Banner* m_banner;
    QWidget* m_banners; ///< That one, and the one for changes that are not stored.
    ProjectActions* m_projectActions;
    QActionGroup* m_pageActions;
    QToolBar* m_navigation;
    QStackedWidget* m_pages;
    DatasetPage* m_datasetPage;
    AnnotatePage* m_annotatePage;
    TrainPage* m_trainPage;
    PredictPage* m_predictPage;
};

} // namespace headroom::ui

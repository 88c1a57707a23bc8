#include "ui/shell/main_window.h"

#include "engine/core/version.h"
#include "ui/annotate/annotate_page.h"
#include "ui/dataset/dataset_page.h"
#include "ui/export/export_page.h"
#include "ui/predict/predict_page.h"
#include "ui/review/review_page.h"
#include "ui/shell/diagnostics_dialog.h"
#include "ui/shell/preferences.h"
#include "ui/shell/project_actions.h"
#include "ui/shell/welcome_page.h"
#include "ui/train/train_page.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/task_indicator.h"

#include <QActionGroup>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QStackedWidget>
#include <QToolBar>

namespace headroom::ui {

MainWindow::MainWindow(Path projectsFolder, QWidget* parent)
    : QMainWindow(parent),
      m_images(m_document),
      m_banner(new Banner),
      m_banners(widgetWith(column({m_banner}))),
      m_projectActions(new ProjectActions(m_document, std::move(projectsFolder), *m_banner, this)),
      m_pageActions(new QActionGroup(this)),
      m_navigation(new QToolBar(tr("Pages"))),
      m_pages(new QStackedWidget),
      m_datasetPage(new DatasetPage(m_document, m_images, m_projectActions->adders(),
                                    m_projectActions->remedies())),
      m_annotatePage(new AnnotatePage(m_document, m_images)),
      m_trainPage(new TrainPage(m_document)),
      m_predictPage(new PredictPage(m_document))
{
    setWindowTitle(tr("Headroom"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    resize(1340, 700);
    makeNavigation();
    makeFileMenu();
    makeOtherMenus();
    makeBody();
    reportStoring();
    restoreLayout(*this);

    connect(m_projectActions, &ProjectActions::switched, this, &MainWindow::enterProject);
    connect(&m_trainPage->control(), &RunControl::changed, this,
            [this] { m_projectActions->setLocked(m_trainPage->control().isTraining()); });
    connect(&m_document, &Document::problem, m_banner, &Banner::showError);
    connect(&m_document, &Document::left, this, [this] {
        // Opening a project has cleared the main one already, and may have used it since.
        for (Banner* banner : findChildren<Banner*>()) {
            if (banner != m_banner)
                banner->dismiss();
        }
    });
    connect(m_datasetPage, &DatasetPage::imageChosen, this,
            [this](ImageId id) { annotate(id, std::nullopt); });
    connect(m_predictPage, &PredictPage::labellingWanted, this,
            [this](ImageId id) { annotate(id, std::nullopt); });
    connect(m_datasetPage, &DatasetPage::problemChosen, this, &MainWindow::annotate);
    connect(m_trainPage, &TrainPage::resplitWanted, m_projectActions->remedies().last(),
            &QAction::trigger);
    connect(m_projectActions, &ProjectActions::problemsWanted, this, [this] {
        showPage(Page::Dataset);
        m_datasetPage->showProblems();
    });
    connect(m_datasetPage, &DatasetPage::currentImageChanged, this,
            [this](ImageId id) { m_annotatePage->showImage(id); });
}

MainWindow::~MainWindow()
{
    // These use the document, which as a member would go before them.
    delete m_projectActions;
    delete takeCentralWidget();
}

void MainWindow::makeNavigation()
{
    const QList<std::pair<QString, QString>> pages{
        {"dataset", tr("&Dataset")}, {"annotate", tr("&Annotate")}, {"train", tr("&Train")},
        {"review", tr("&Review")},   {"export", tr("&Export")},     {"predict", tr("Pred&ict")}};
    for (int number = 0; const auto& [icon, text] : pages) {
        QAction* page = m_pageActions->addAction(QIcon(":/icons/" + icon + ".svg"), text);
        page->setCheckable(true);
        connect(page, &QAction::triggered, this,
                [this, number] { showPage(static_cast<Page>(number)); });
        page->setShortcut(QKeySequence(QString("Ctrl+%1").arg(++number)));
    }
    m_pageActions->setEnabled(false);
    m_navigation->addActions(m_pageActions->actions());
    for (QAction* page : m_pageActions->actions())
        m_navigation->widgetForAction(page)->setMinimumSize(digitsWidth(9), 60);
    m_navigation->setMovable(false);
    m_navigation->setIconSize({28, 28});
    m_navigation->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    addToolBar(Qt::LeftToolBarArea, m_navigation);
    m_navigation->hide();
}

void MainWindow::makeFileMenu()
{
    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addActions(m_projectActions->openingActions());
    QMenu* recent = file->addMenu(tr("&Recent projects"));
    connect(file, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const Path& project : recentProjects())
            recent->addAction(pathToQString(project).replace('&', "&&"), this,
                              [this, project] { openProject(project); });
        recent->setEnabled(!recent->isEmpty());
    });
    file->addSeparator();
    file->addActions(m_projectActions->adders().first(2));
    file->addActions(m_projectActions->remedies());
    file->addActions(m_projectActions->rareActions());
    file->addSeparator();
    file->addAction(tr("&Quit"), QKeySequence::Quit, this, &QWidget::close);
}

void MainWindow::makeOtherMenus()
{
    QAction* undo = m_document.undoStack().createUndoAction(this);
    QAction* redo = m_document.undoStack().createRedoAction(this);
    undo->setShortcut(QKeySequence::Undo);
    redo->setShortcuts({tr("Ctrl+Y"), tr("Ctrl+Shift+Z")});
    menuBar()->addMenu(tr("&Edit"))->addActions({undo, redo});

    QMenu* view = menuBar()->addMenu(tr("&View"));
    view->addActions(m_pageActions->actions());
    view->addSeparator();
    auto* themes = new QActionGroup(this);
    for (const auto& [theme, text] : {std::pair(Theme::System, tr("&System theme")),
                                      {Theme::Light, tr("&Light theme")},
                                      {Theme::Dark, tr("Dar&k theme")}}) {
        QAction* choice = themes->addAction(
            view->addAction(text, this, std::bind_front(setPreferredTheme, theme)));
        choice->setCheckable(true);
        choice->setChecked(theme == preferredTheme());
    }

    QMenu* help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Keys"), QKeySequence::HelpContents, m_annotatePage,
                    &AnnotatePage::showKeys);
    help->addAction(tr("&Diagnostics…"), this, [this] { (new DiagnosticsDialog(this))->show(); })
        ->setObjectName("diagnostics");
    help->addAction(tr("&About Headroom"), this, [this] {
        QMessageBox::about(
            this, tr("About Headroom"),
            tr("Headroom %1\n\nFree software under the GNU General Public License, "
               "version 3 or later, with no warranty. The models that you train are yours.")
                .arg(toQString(productVersion())));
    });
}

void MainWindow::makeBody()
{
    auto* review = new ReviewPage(m_document);
    connect(review, &ReviewPage::placeChosen, this, &MainWindow::annotate);
    auto* welcome = new WelcomePage(m_projectActions->openingActions(), recentProjects());
    connect(welcome, &WelcomePage::projectChosen, this,
            [this](const Path& project) { openProject(project); });

    // In the order of `Page`.
    for (QWidget* page :
         std::initializer_list<QWidget*>{m_datasetPage, m_annotatePage, m_trainPage, review,
                                         new ExportPage(m_document), m_predictPage, welcome})
        m_pages->addWidget(page);
    m_pages->setCurrentWidget(welcome);
    setCentralWidget(widgetWith(
        column({m_banners, {m_pages, 1}, new TaskIndicator(m_projectActions->task())}), 10));
}

void MainWindow::reportStoring()
{
    auto* warning = new Banner;
    static_cast<QBoxLayout*>(m_banners->layout())->insertWidget(0, warning);
    connect(&m_document, &Document::storingFailed, warning, [warning](const QString& message) {
        warning->showError(
            tr("Your latest changes are not stored yet, and Headroom keeps trying. %1")
                .arg(message));
    });
    connect(&m_document, &Document::stored, warning, &Banner::dismiss);
}

void MainWindow::openProject(const Path& folder, Page page)
{
    m_firstPage = page;
    m_projectActions->open(folder);
}

void MainWindow::enterProject(const TrainingOverview& overview, bool isSample)
{
    setWindowTitle(tr("%1 – Headroom").arg(pathToQString(m_document.folder().filename())));
    addRecentProject(m_document.folder());
    m_pageActions->setEnabled(true);
    m_navigation->show();
    m_trainPage->setOverview(overview);
    showPage(isSample ? Page::Train : std::exchange(m_firstPage, Page::Dataset));
    if (isSample)
        m_trainPage->startRun();

    if (const std::optional<RunRecord>& run = overview.latestRun; run && run->canResume()) {
        m_banner->showNotice(tr("%2 did not finish. It can be resumed from about step %L1.")
                                 .arg(run->history.lastStep())
                                 .arg(pathToQString(run->folder.filename())));
        m_banner->offer(tr("Resume it"), [this] {
            showPage(Page::Train);
            m_trainPage->resumeRun();
        });
        connect(&m_trainPage->control(), &RunControl::changed, m_banner, &Banner::dismiss,
                Qt::SingleShotConnection);
    }
}

void MainWindow::showPage(Page page)
{
    if (page == Page::Annotate)
        m_annotatePage->floatOverCanvas(m_banners);
    else
        static_cast<QBoxLayout*>(centralWidget()->layout())->insertWidget(0, m_banners);
    m_banners->show();
    m_pages->setCurrentIndex(static_cast<int>(page));
    m_pageActions->actions().at(static_cast<int>(page))->setChecked(true);
    m_pages->currentWidget()->setFocus();
    if (const Image* image = m_annotatePage->editor().image(); image && page == Page::Dataset)
        m_datasetPage->reveal(image->id);
}

void MainWindow::annotate(ImageId id, const std::optional<Box>& place)
{
    showPage(Page::Annotate);
    m_annotatePage->showObject(id, place);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    const auto agrees = [this](const QString& question) {
        return QMessageBox::question(this, tr("Headroom"), question,
                                     QMessageBox::Yes | QMessageBox::No,
                                     QMessageBox::No) == QMessageBox::Yes;
    };
    const RunControl& runs = m_trainPage->control();
    event->setAccepted(
        (m_document.isStored() ||
         agrees(tr("Some changes are not stored yet, and may be lost. Quit anyway?"))) &&
        (!runs.isTraining() ||
         agrees(tr("Stop the run and quit? It is saved, and you can resume it later."))));
    saveLayout(*this);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    const QList<QUrl> urls = event->mimeData()->urls();
    if (!m_projectActions->task().isRunning() && !urls.isEmpty() &&
        std::ranges::all_of(urls, &QUrl::isLocalFile))
        event->accept();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    // A "move" would tell the file manager to delete what was dropped.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    std::vector<Path> dropped;
    for (const QUrl& url : event->mimeData()->urls())
        dropped.push_back(toPath(url.toLocalFile()));
    if (m_pages->currentWidget() == m_predictPage)
        m_predictPage->predictOn(dropped);
    else
        m_projectActions->take(dropped);
}

} // namespace headroom::ui

#include "moc_main_window.cpp"

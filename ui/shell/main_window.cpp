#include "ui/shell/main_window.h"

#include "engine/commands/sample.h"
#include "engine/core/qt_strings.h"
#include "engine/core/version.h"
#include "ui/dataset/dataset_page.h"
#include "ui/dataset/import_dialog.h"
#include "ui/shell/task_indicator.h"
#include "ui/shell/welcome_page.h"
#include "ui/train/train_page.h"
#include "ui/widgets/banner.h"

#include <QActionGroup>
#include <QCloseEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QStackedWidget>
#include <QToolBar>
#include <QVBoxLayout>

namespace headroom::ui {

MainWindow::MainWindow(Path projectsFolder, QWidget* parent)
    : QMainWindow(parent),
      m_projectsFolder(std::move(projectsFolder)),
      m_projectActions(new QActionGroup(this)),
      m_pageActions(new QActionGroup(this)),
      m_navigation(new QToolBar(tr("Pages"))),
      m_banner(new Banner),
      m_pages(new QStackedWidget),
      m_datasetPage(new DatasetPage),
      m_trainPage(new TrainPage)
{
    setWindowTitle(tr("Headroom"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    resize(1280, 700);
    makeNavigation();
    makeMenus();
    makeBody();

    connect(&m_task, &BackgroundTask::runningChanged, this, &MainWindow::updateActions);
    connect(m_trainPage, &TrainPage::trainingChanged, this, &MainWindow::updateActions);
    // What the banner offers would change the project under the run.
    connect(m_trainPage, &TrainPage::trainingChanged, m_banner, &Banner::dismiss);
    connect(&m_task, &BackgroundTask::noticed, m_banner, &Banner::showNotice);
    connect(&m_task, &BackgroundTask::failed, this, [this](const QString& message) {
        m_banner->showError(message);
        if (m_retry)
            m_banner->offer(tr("Change and try again…"), m_retry);
    });
    updateActions();
}

void MainWindow::makeNavigation()
{
    const auto add = [this](Page page, const QString& icon, const QString& text) {
        QAction* action = m_pageActions->addAction(QIcon(icon), text);
        action->setCheckable(true);
        action->setShortcut(QKeySequence(QString("Ctrl+%1").arg(static_cast<int>(page) + 1)));
        connect(action, &QAction::triggered, this, [this, page] { showPage(page); });
    };
    add(Page::Dataset, ":/icons/dataset.svg", tr("&Dataset"));
    add(Page::Train, ":/icons/train.svg", tr("&Train"));

    m_navigation->addActions(m_pageActions->actions());
    m_navigation->setMovable(false);
    m_navigation->setIconSize({28, 28});
    m_navigation->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    m_navigation->setStyleSheet("QToolButton { min-width: 60px; padding: 6px 0; }");
    addToolBar(Qt::LeftToolBarArea, m_navigation);
}

void MainWindow::makeMenus()
{
    const auto add = [this](const char* name, const QString& icon, const QString& text,
                            const QString& tip, const QKeySequence& keys,
                            const std::function<void()>& slot) {
        QAction* action = m_projectActions->addAction(QIcon(icon), text);
        action->setObjectName(name);
        action->setStatusTip(tip);
        action->setShortcut(keys);
        connect(action, &QAction::triggered, this, slot);
    };
    add("import", ":/icons/dataset.svg", tr("&Import a dataset…"),
        tr("Images labelled in Pascal VOC, COCO or YOLO format."), tr("Ctrl+I"),
        [this] { askForImport({}, m_project); });
    add("open", ":/icons/open.svg", tr("&Open a project…"),
        tr("Go on with a project that you made earlier."), QKeySequence::Open,
        [this] { askForProject(); });
    add("sample", ":/icons/train.svg", tr("Try the &sample"),
        tr("Generate a small dataset and watch a detector learn it, offline."), {},
        [this] { trySample(); });

    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addActions(m_projectActions->actions());
    file->addSeparator();
    file->addAction(tr("&Quit"), QKeySequence::Quit, this, &QWidget::close);
    menuBar()->addMenu(tr("&View"))->addActions(m_pageActions->actions());
    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Headroom"), this, [this] {
        QMessageBox::about(
            this, tr("About Headroom"),
            tr("Headroom %1\n\nFree software under the GNU General Public License, "
               "version 3 or later, with no warranty. The models that you train are yours.")
                .arg(toQString(productVersion())));
    });
}

void MainWindow::makeBody()
{
    // In the order of `Page`.
    m_pages->addWidget(m_datasetPage);
    m_pages->addWidget(m_trainPage);
    m_pages->setCurrentIndex(m_pages->addWidget(new WelcomePage(m_projectActions->actions())));

    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins(12, 10, 12, 12);
    column->addWidget(m_banner);
    column->addWidget(m_pages, 1);
    column->addWidget(new TaskIndicator(m_task));
}

void MainWindow::openProject(const Path& folder, Page page)
{
    load(folder, [](const Monitor&) {}, [this, page] { showPage(page); });
}

void MainWindow::showPage(Page page)
{
    m_pages->setCurrentIndex(static_cast<int>(page));
    m_pageActions->actions().at(static_cast<int>(page))->setChecked(true);
}

void MainWindow::askForProject()
{
    const QString folder = QFileDialog::getExistingDirectory(this, tr("Open a project"),
                                                             pathToQString(m_projectsFolder));
    if (!folder.isEmpty())
        openProject(toPath(folder));
}

void MainWindow::askForImport(const ImportRequest& request, const std::optional<Path>& project)
{
    auto* dialog = new ImportDialog(m_projectsFolder, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setRequest(request);
    if (project)
        dialog->setProject(*project);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        const ImportRequest chosen = dialog->request();
        const Path target = dialog->project();
        const auto work = [chosen, target](const Monitor& monitor) {
            const ImportReport report = importDataset(chosen, target, monitor);
            monitor.notice(tr("Images added: %L1. Boxes added: %L2. Problems: %L3.")
                               .arg(report.images)
                               .arg(report.boxes)
                               .arg(report.problems.size())
                               .toStdString());
        };
        load(target, work, [this] { showPage(Page::Dataset); });
        m_retry = [this, chosen, target] { askForImport(chosen, target); };
    });
    dialog->open();
}

void MainWindow::trySample()
{
    const Path folder = unusedFolder(m_projectsFolder, tr("Sample"));
    load(
        folder, [folder](const Monitor& monitor) { createSampleProject(folder, monitor); },
        [this] {
            showPage(Page::Train);
            m_trainPage->startRun();
        });
}

void MainWindow::load(const Path& folder, const BackgroundTask::Work& prepare,
                      const std::function<void()>& onShown)
{
    const auto contents = std::make_shared<ProjectContents>();
    const auto overview = std::make_shared<TrainingOverview>();
    const auto work = [=](const Monitor& monitor) {
        prepare(monitor);
        monitor.progress({tr("Opening the project").toStdString()});
        *contents = headroom::openProject(folder);
        *overview = trainingOverview(contents->folder, monitor);
    };
    m_retry = {};
    m_banner->dismiss();
    m_task.start(work, [this, contents, overview, onShown] {
        // After an import into the open project, the settings in the form are still the user's.
        if (m_project != contents->folder)
            m_trainPage->setProject(contents->folder, *overview);
        m_project = contents->folder;
        m_datasetPage->setProject(contents);
        setWindowTitle(tr("%1 – Headroom").arg(pathToQString(contents->folder.filename())));
        updateActions();
        onShown();
    });
}

void MainWindow::updateActions()
{
    m_projectActions->setEnabled(!m_task.isRunning() && !m_trainPage->isTraining());
    m_trainPage->setEnabled(!m_task.isRunning());
    m_pageActions->setEnabled(m_project.has_value());
    m_navigation->setVisible(m_project.has_value());
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (m_trainPage->isTraining())
        event->setAccepted(
            QMessageBox::question(this, tr("Headroom"),
                                  tr("Stop the run and quit? It is saved, and you can "
                                     "resume it later.")) == QMessageBox::Yes);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    const QList<QUrl> urls = event->mimeData()->urls();
    if (m_projectActions->isEnabled() && urls.size() == 1 && urls.first().isLocalFile())
        event->accept();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    // A "move" would tell the file manager to delete what was dropped.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    const Path dropped = toPath(event->mimeData()->urls().first().toLocalFile());
    if (isProject(dropped))
        openProject(dropped);
    else
        askForImport({dropped}, m_project);
}

} // namespace headroom::ui

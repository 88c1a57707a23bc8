#include "ui/shell/project_actions.h"

#include "engine/commands/dataset/check.h"
#include "engine/commands/dataset/image_files.h"
#include "engine/commands/project/backup.h"
#include "engine/commands/project/editing.h"
#include "engine/commands/project/sample_project.h"
#include "engine/system/files.h"
#include "ui/dataset/bands_field.h"
#include "ui/dataset/import_dialog.h"
#include "ui/dataset/replace_preview.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"

#include <QAction>
#include <QFileDialog>
#include <QInputDialog>
#include <QLineEdit>
#include <QMessageBox>

namespace headroom::ui {

ProjectActions::ProjectActions(Document& document, Path projectsFolder, Banner& banner,
                               QWidget* window)
    : QObject(window),
      m_document(document),
      m_projectsFolder(std::move(projectsFolder)),
      m_banner(banner),
      m_window(window),
      m_new(makeAction("new", "annotate", tr("&New project…"),
                       tr("Start from your own images, and label them here."), QKeySequence::New,
                       [this] { askForName({}); })),
      m_import(makeAction("import", "dataset", tr("&Import a dataset…"),
                          tr("A folder or zip in VOC, COCO, YOLO or another format, or a video."),
                          tr("Ctrl+I"), [this] { askForImport({}, current()); })),
      m_open(
          makeAction("open", "open", tr("&Open a project…"),
                     tr("Continue with a project that you made earlier."), QKeySequence::Open,
                     [this] {
                         if (const QString folder = QFileDialog::getExistingDirectory(
                                 m_window, tr("Open a project"), pathToQString(m_projectsFolder));
                             !folder.isEmpty())
                             open(toPath(folder));
                     })),
      m_sample(makeAction(
          "sample", "train", tr("Try the &sample"),
          tr("Generate a small dataset and watch a detector learn it, offline."), {},
          [this] {
              const Path folder = unusedFolder(m_projectsFolder, tr("Sample").toStdString());
              load(
                  folder,
                  [folder](const Monitor& monitor) { createSampleProject(folder, monitor); }, {},
                  true);
          })),
      m_addFolder(makeAction("addFolder", {}, tr("Add a &folder…"), {}, {},
                             [this] {
                                 askForFolder(
                                     m_window, tr("Add a folder of images"),
                                     [this](const Path& folder) { addImagesFrom({folder}); });
                             })),
      m_addFiles(makeAction("addFiles", {}, tr("&Add images…"), {}, {}, [this] {
          std::vector<Path> files;
          std::ranges::transform(QFileDialog::getOpenFileNames(m_window, tr("Add images")),
                                 std::back_inserter(files), toPath);
          addImagesFrom(files);
      }))
{
    connect(&m_task, &BackgroundTask::runningChanged, this, &ProjectActions::refresh);
    connect(&document, &Document::opened, this, &ProjectActions::refresh);
    connect(&m_task, &BackgroundTask::noticed, &banner, &Banner::showNotice);
    connect(&m_task, &BackgroundTask::failed, this, &ProjectActions::showFailure);
    refresh();
}

void ProjectActions::showFailure(const QString& message)
{
    if (const auto restorable = std::exchange(m_restorable, {}); restorable && *restorable) {
        m_banner.showError(
            tr("The labels of %1 are damaged. Headroom has an automatic copy of them.")
                .arg(QDir::toNativeSeparators(pathToQString(m_loading))));
        m_banner.offer(tr("Restore the copy from %1").arg(toQString(**restorable)),
                       [this, folder = m_loading] {
                           load(folder, [folder](const Monitor&) { restoreLabels(folder); });
                       });
        return;
    }
    m_banner.showError(message);
    if (m_retry)
        m_banner.offer(tr("Change and try again…"), m_retry);
}

QAction* ProjectActions::makeAction(const char* name, const QString& icon, const QString& text,
                                    const QString& tip, const QKeySequence& keys,
                                    const std::function<void()>& slot)
{
    auto* action =
        new QAction(icon.isEmpty() ? QIcon() : QIcon(":/icons/" + icon + ".svg"), text, this);
    action->setObjectName(name);
    action->setStatusTip(tip);
    action->setShortcut(keys);
    action->setIconVisibleInMenu(false);
    connect(action, &QAction::triggered, this, slot);
    return action;
}

void ProjectActions::setLocked(bool locked)
{
    m_locked = locked;
    refresh();
}

void ProjectActions::refresh()
{
    for (QAction* action : openingActions())
        action->setEnabled(!m_task.isRunning() && (!m_locked || action == m_import));
    for (QAction* action : {m_addFolder, m_addFiles, m_relink, m_keepLabels, m_resplit, m_bands})
        action->setEnabled(!m_task.isRunning() && m_document.isOpen());
}

std::optional<Path> ProjectActions::current() const
{
    return m_document.isOpen() ? std::optional(m_document.folder()) : std::nullopt;
}

void ProjectActions::open(const Path& folder)
{
    load(folder, [](const Monitor&) {});
}

void ProjectActions::take(const std::vector<Path>& dropped)
{
    if (dropped.size() == 1 && isProject(dropped.front()))
        open(dropped.front());
    else if (dropped.size() == 1 && mayHoldLabels(dropped.front()))
        askForImport({dropped.front()}, current());
    else if (m_document.isOpen())
        addImagesFrom(dropped);
    else
        askForName(dropped);
}

void ProjectActions::askForName(const std::vector<Path>& images)
{
    auto* dialog = new QInputDialog(m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("New project"));
    dialog->setLabelText(tr("Enter a name for the project's folder in %1, or a full path:")
                             .arg(QDir::toNativeSeparators(pathToQString(m_projectsFolder))));
    dialog->setTextValue(
        pathToQString(unusedFolder(m_projectsFolder, tr("My project").toStdString()).filename()));
    connect(dialog, &QInputDialog::textValueSelected, this, [this, images](const QString& name) {
        if (name.trimmed().isEmpty())
            return;
        const Path folder = m_projectsFolder / toPath(name.trimmed());
        load(
            folder, [folder](const Monitor&) { createProject(folder); },
            [this, images] { addImagesFrom(images); });
        m_retry = [this, images] { askForName(images); };
    });
    dialog->open();
}

void ProjectActions::askForImport(const ImportRequest& request, const std::optional<Path>& project,
                                  const std::vector<std::string>& labelSets)
{
    auto* dialog = new ImportDialog(m_projectsFolder, m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setRequest(request);
    if (project)
        dialog->setProject(*project);
    dialog->offerLabelSets(labelSets);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        ImportRequest chosen = dialog->request();
        chosen.isDryRun =
            chosen.existing == ExistingLabels::Replace && isProject(dialog->project());
        runImport(chosen, dialog->project());
    });
    dialog->open();
}

void ProjectActions::runImport(ImportRequest request, const Path& project)
{
    const auto labelSets = std::make_shared<std::vector<std::string>>();
    const auto report = std::make_shared<ImportReport>();
    request.offerLabelSets = [labelSets](const std::vector<std::string>& sets) {
        *labelSets = sets;
        throw badInput(
            tr("this dataset holds different sets of labels, so choose the one to import")
                .toStdString());
    };
    const auto work = [=](const Monitor& monitor) {
        *report = importDataset(request, project, monitor);
        if (request.isDryRun)
            return;
        // The count is that of the Problems tab, which also has what a check finds.
        monitor.notice((report->changes.empty()
                            ? tr("Images added: %L1. Boxes added: %L2. Problems: %L3.")
                            : tr("Images added or changed: %L1. Their boxes: %L2. Problems: %L3."))
                           .arg(report->images)
                           .arg(report->boxes)
                           .arg(checkProject(project, {}, monitor).size())
                           .toStdString());
    };
    load(project, work, [=, this] {
        if (!request.isDryRun) {
            m_document.remember(tr("Import"), std::move(report->edit));
            offerAfterImport(request, project, *report);
            return;
        }
        ImportRequest real = request;
        real.isDryRun = false;
        QDialog* preview = replacePreview(*report, m_window);
        connect(preview, &QDialog::accepted, this,
                [this, real, project] { runImport(real, project); });
        preview->open();
    });
    m_retry = [=, this] { askForImport(request, project, *labelSets); };
}

void ProjectActions::offerAfterImport(const ImportRequest& request, const Path& project,
                                      const ImportReport& report)
{
    if (report.inDoubtfulFrame > 0)
        m_banner.showNotice(
            tr("Photos with an EXIF rotation, whose boxes may be misplaced: %L1. Check these "
               "photos, and rotate their boxes if they do not line up with the objects.")
                .arg(report.inDoubtfulFrame));
    if (!report.problems.empty())
        m_banner.offer(tr("Show the problems"), [this] { emit problemsWanted(); });
    if (report.inDoubtfulFrame > 0) {
        ImportRequest other = request;
        other.hints.frame = request.hints.frame == "stored" ? "upright" : "stored";
        other.hints.frameOnlyIfUnclear =
            request.hints.frame.empty() || request.hints.frameOnlyIfUnclear;
        m_banner.offer(tr("Rotate their boxes"),
                       [this, other, project] { runImport(other, project); });
    }
}

void ProjectActions::askForBands()
{
    auto* dialog = new QInputDialog(m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Bands of TIFF images"));
    dialog->setLabelText(
        tr("Enter the bands for red, green and blue, such as 4,3,2, or one band for a grey "
           "picture.\nWith none, the first three are used. Earlier runs keep their bands."));
    dialog->setTextValue(textOf(m_document.dataset().mapping.bands));
    auto* field = dialog->findChild<QLineEdit*>();
    field->setValidator(bandsValidator(field));
    connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& text) {
        load(m_document.folder(), [project = m_document.folder(), text](const Monitor& monitor) {
            chooseBands(project, bandsIn(text), monitor);
        });
    });
    dialog->open();
}

void ProjectActions::relink()
{
    askForFolder(m_window, tr("Where are the images now?"), [this](const Path& folder) {
        load(m_document.folder(), [project = m_document.folder(), folder](const Monitor& monitor) {
            const RelinkResult result = relinkImages(project, folder, monitor);
            monitor.notice(tr("Images found: %L1. Still missing: %L2.")
                               .arg(result.found)
                               .arg(result.missing)
                               .toStdString());
        });
    });
}

void ProjectActions::keepLabels()
{
    load(m_document.folder(), [project = m_document.folder()](const Monitor& monitor) {
        monitor.notice(tr("Changed images that keep their labels: %L1.")
                           .arg(keepLabelsOfChangedImages(project, monitor))
                           .toStdString());
    });
}

void ProjectActions::resplit()
{
    auto* question = new QMessageBox(
        QMessageBox::Question, tr("Make a new val split"),
        tr("Images will move between train and val, and this cannot be undone. Earlier runs keep "
           "their splits, so their scores will not be comparable with those of later runs."),
        QMessageBox::Ok | QMessageBox::Cancel, m_window);
    question->setAttribute(Qt::WA_DeleteOnClose);
    connect(question, &QDialog::accepted, this, [this] {
        load(m_document.folder(), [project = m_document.folder()](const Monitor& monitor) {
            monitor.notice(describe(resplitProject(project, 0, monitor)));
        });
    });
    question->open();
}

void ProjectActions::addImagesFrom(const std::vector<Path>& inputs)
{
    if (inputs.empty() || m_task.isRunning())
        return;
    m_retry = {};
    m_banner.dismiss();
    const auto images = std::make_shared<FoundImages>();
    m_task.start([images, inputs, mapping = m_document.dataset().mapping](
                     const Monitor& monitor) { *images = findImages(inputs, mapping, monitor); },
                 [this, images] {
                     Edit edit = addImages(m_document.dataset(), m_document.freeImageId(),
                                           std::move(images->images), images->levels);
                     if (edit.empty())
                         m_banner.showNotice(tr("The project has all of these images already."));
                     m_document.perform(tr("Add images"), std::move(edit));
                 });
}

void ProjectActions::load(const Path& folder, const BackgroundTask::Work& prepare,
                          const std::function<void()>& then, bool isSample)
{
    std::error_code unknown;
    const bool isAnother =
        !m_document.isOpen() || !fs::equivalent(folder, m_document.folder(), unknown);
    if (m_task.isRunning() || !m_document.isStored() || (m_locked && isAnother)) {
        m_banner.showError(
            m_locked && isAnother
                ? tr("Stop the run before you open another project.")
                : tr("Headroom is still busy with this project. Try again shortly."));
        return;
    }
    const auto contents = std::make_shared<ProjectContents>();
    const auto overview = std::make_shared<TrainingOverview>();
    m_loading = folder;
    m_restorable = std::make_shared<std::optional<std::string>>();
    const auto work = [=, restorable = m_restorable](const Monitor& monitor) {
        try {
            prepare(monitor);
            identifyImages(folder, monitor);
            monitor.progress({tr("Opening the project").toStdString()});
            *contents = openProject(folder);
        } catch (const Error& error) {
            if (error.kind() == Error::Kind::BadInput)
                *restorable = restorableLabels(folder);
            throw;
        }
        *overview = isAnother ? trainingOverview(contents->folder, monitor) : TrainingOverview();
    };
    m_retry = {};
    m_banner.dismiss();
    m_task.start(work, [=, this] {
        m_document.open(std::move(*contents));
        if (isAnother)
            emit switched(*overview, isSample);
        if (then)
            then();
    });
}

} // namespace headroom::ui

#include "moc_project_actions.cpp"

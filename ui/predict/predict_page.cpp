#include "ui/predict/predict_page.h"

#include "engine/commands/prediction/keep_frame.h"
#include "engine/commands/prediction/suggest.h"
#include "engine/commands/project/editing.h"
#include "engine/dataset/image_edits.h"
#include "engine/formats/video.h"
#include "engine/system/files.h"
#include "ui/document/run_picker.h"
#include "ui/predict/count_panel.h"
#include "ui/predict/player.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/task_indicator.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QMenu>
#include <QSlider>

namespace headroom::ui {

PredictPage::PredictPage(Document& document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_results(document),
      m_banner(new Banner),
      m_run(new RunPicker(document)),
      m_threshold(new QSlider(Qt::Horizontal)),
      m_thresholdLabel(plainLabel()),
      m_tracks(new QCheckBox(tr("Track objects, to count each once"))),
      m_player(new Player(document, m_results, this))
{
    setFocusProxy(m_player);
    m_run->offerUntrained();
    m_threshold->setObjectName("predictThreshold");
    m_threshold->setAccessibleName(tr("Threshold"));
    m_threshold->setRange(qRound(100 * PredictionResults::leastThreshold), 95);
    m_threshold->setValue(qRound(100 * defaultThreshold));
    m_tracks->setObjectName("tracks");
    m_tracks->setChecked(true);
    auto* counts = new CountPanel(document, m_results);
    QWidget* side =
        widgetWith(column({row({m_thresholdLabel, {m_threshold, 1}}), m_tracks, {counts, 1}}));
    setLayout(column({makeHeader(),
                      m_banner,
                      {sideBySide("predictSplitter", m_player, side, digitsWidth(42)), 1},
                      new TaskIndicator(m_results.task())}));

    connect(m_threshold, &QSlider::valueChanged, this, &PredictPage::applyControls);
    connect(m_tracks, &QCheckBox::toggled, this, &PredictPage::applyControls);
    connect(m_run, &QComboBox::activated, this, [this] { predictOn(m_inputs); });
    connect(m_player, &Player::moved, counts,
            [this, counts] { counts->setPosition(m_player->position()); });
    connect(counts, &CountPanel::chosen, m_player, &Player::showAt);
    connect(&m_results, &PredictionResults::reset, this, &PredictPage::applyControls);
    connect(&m_results, &PredictionResults::changed, this, &PredictPage::refresh);
    connect(&m_results, &PredictionResults::saved, this, [this](const Path& path) {
        m_banner->showNotice(tr("Saved as %1").arg(QDir::toNativeSeparators(pathToQString(path))));
    });
    connect(&document, &Document::left, this, [this] { m_inputs.clear(); });
    for (const BackgroundTask* task : {&m_results.task(), &m_sending}) {
        connect(task, &BackgroundTask::runningChanged, this, &PredictPage::refresh);
        connect(task, &BackgroundTask::failed, m_banner, &Banner::showError);
        connect(task, &BackgroundTask::noticed, m_banner, &Banner::showNotice);
    }
    applyControls();
}

PredictPage::~PredictPage()
{
    // Its widgets use the results, which as a member would go before them.
    delete findChild<QSplitter*>();
}

QLayout* PredictPage::makeHeader()
{
    QPushButton* files = button("predictFiles", tr("Choose images or a video…"), this, [this] {
        std::vector<Path> inputs;
        std::ranges::transform(QFileDialog::getOpenFileNames(this, tr("Images or a video")),
                               std::back_inserter(inputs), toPath);
        predictOn(inputs);
    });
    QPushButton* folder = button("predictFolder", tr("Choose a folder…"), this, [this] {
        askForFolder(this, tr("A folder of images"),
                     [this](const Path& chosen) { predictOn({chosen}); });
    });
    m_send = button("sendToProject", tr("Send to the project"), this, [this] { sendToProject(); });
    m_send->setToolTip(
        tr("Add this image or frame to the project, with what was found as suggestions"));
    m_save = makeSaveButton();
    return row({plainLabel(tr("Model")), m_run, files, folder, {}, m_send, m_save});
}

QWidget* PredictPage::makeSaveButton()
{
    auto* menu = new QMenu(this);
    const auto add = [&](const char* name, const QString& text, ResultFormat format,
                         const QString& suffix) {
        QAction* entry = menu->addAction(text, this, [=, this] { askToSave(format, suffix); });
        entry->setObjectName(name);
        return entry;
    };
    add("saveCounts", tr("Counts, a row for each image or frame (CSV)…"), ResultFormat::CountTable,
        tr("counts.csv"));
    add("saveObjects", tr("Objects, a row for each (CSV)…"), ResultFormat::ObjectTable,
        tr("objects.csv"));
    add("saveCoco", tr("COCO results…"), ResultFormat::Coco, tr("results.json"));
    add("saveYolo", tr("YOLO results…"), ResultFormat::Yolo, tr("yolo"));
    add("saveDrawn", tr("Drawn images or video…"), ResultFormat::Drawn, tr("drawn"));
    m_saveLabelMaps =
        add("saveLabelMaps", tr("Label maps…"), ResultFormat::LabelMaps, tr("label maps"));
    auto* opener = new QPushButton(tr("Save"));
    opener->setObjectName("saveResults");
    opener->setMenu(menu);
    return opener;
}

void PredictPage::askToSave(ResultFormat format, const QString& suffix)
{
    const QString name = pathToQString(absolutePath(m_inputs.at(0)).stem()) + ' ' + suffix;
    if (goesIntoFolder(format)) {
        askForFolder(this, tr("Where to make the folder \"%1\"").arg(name),
                     [=, this](const Path& parent) {
                         m_results.save({format, unusedFolder(parent, name.toStdString())});
                     });
        return;
    }
    const QString extension = suffix.section('.', -1);
    auto* dialog =
        new QFileDialog(this, tr("Save the results"),
                        pathToQString(m_document.folder() / toPath(name)), "*." + extension);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(extension);
    connect(dialog, &QFileDialog::fileSelected, this, [this, format](const QString& file) {
        m_results.save({format, toPath(file), locale().decimalPoint() == ","});
    });
    dialog->open();
}

void PredictPage::predictOn(const std::vector<Path>& inputs)
{
    const std::optional<Path> run = m_run->run();
    if (inputs.empty() || !run)
        return;
    m_inputs = inputs;
    m_banner->dismiss();
    m_results.predict(*run == quickModelName ? m_document.folder() : *run, m_inputs);
}

void PredictPage::applyControls()
{
    ResultSelection selection = m_results.selection();
    const bool findsObjects = m_results.model().task != TaskKind::Semantic;
    selection.threshold = findsObjects ? m_threshold->value() / 100.0 : 0;
    selection.tracks = findsObjects && m_tracks->isChecked();
    m_thresholdLabel->setText(tr("Threshold %L1").arg(m_threshold->value() / 100.0, 0, 'f', 2));
    m_threshold->setEnabled(findsObjects);
    m_tracks->setVisible(findsObjects && std::ranges::any_of(m_inputs, isVideo));
    m_saveLabelMaps->setVisible(!findsObjects);
    m_results.select(selection);
}

void PredictPage::sendToProject()
{
    const FrameResult result = m_results.at(m_player->position());
    const auto found = std::make_shared<FoundImages>();
    const SuggestionResults suggestions{.classes = m_results.model().classes,
                                        .skeletons = m_results.model().skeletons,
                                        .source = m_run->currentText().toStdString()};
    m_sending.start(
        [found, result, project = m_document.folder(),
         mapping = m_document.dataset().mapping](const Monitor& monitor) {
            *found = findImages({keepFrame(result, project)}, mapping, monitor);
        },
        [this, found, result, suggestions, project = m_document.folder()] {
            if (project != m_document.folder())
                return;
            const Dataset& dataset = m_document.dataset();
            const Path file = found->images.at(0).file;
            m_document.perform(tr("Add an image"), addImages(dataset, m_document.freeImageId(),
                                                             found->images, found->levels));
            const ImageId id = std::ranges::find(dataset.images, file, &Image::file)->id;
            SuggestionResults own = suggestions;
            own.found[id] = result.detections;
            if (!dataset.imageWithId(id).labelled)
                m_document.perform(tr("Suggest objects"),
                                   offerSuggestions(dataset, m_document.freeClassId(), own));
            m_banner->dismiss();
            m_banner->showNotice(tr("%1 is in the project.").arg(pathToQString(file.filename())));
            m_banner->offer(tr("Label it now"), [this, id] { emit labellingWanted(id); });
        });
}

void PredictPage::refresh()
{
    const bool hasResults = m_results.size() > 0;
    m_send->setEnabled(hasResults && !m_sending.isRunning());
    m_save->setEnabled(hasResults && !m_results.task().isRunning());
    if (!hasResults)
        m_player->setHint(
            m_results.task().isRunning()
                ? tr("Starting the model…")
                : tr("Choose images, a folder or a video, or drop them here, to see and count what "
                     "the model finds. They are not added to the project."));
}

} // namespace headroom::ui

#include "moc_predict_page.cpp"

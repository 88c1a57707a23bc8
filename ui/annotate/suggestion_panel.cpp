#include "ui/annotate/suggestion_panel.h"

#include "engine/commands/prediction/segment.h"
#include "ui/annotate/suggestion_grid.h"
#include "ui/document/run_picker.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/task_indicator.h"

#include <QCheckBox>
#include <QSettings>
#include <QSlider>

namespace headroom::ui {
namespace {

constexpr const char* asYouGoKey = "suggestAsYouGo";

} // namespace

SuggestionPanel::SuggestionPanel(Document& document, ImageListModel& images, ImageEditor& editor,
                                 QWidget* page)
    : m_document(document),
      m_images(images),
      m_editor(editor),
      m_quick(document, editor),
      m_run(new RunPicker(document)),
      m_asYouGo(new QCheckBox(tr("As I go"))),
      m_threshold(new QSlider(Qt::Horizontal)),
      m_thresholdLabel(plainLabel()),
      m_note(quietLabel())
{
    m_asYouGo->setObjectName("asYouGo");
    m_asYouGo->setToolTip(tr("Keep the quick model learning, and show its suggestions on each "
                             "unlabelled image that you open"));
    m_asYouGo->setFocusPolicy(Qt::TabFocus);
    m_asYouGo->setChecked(QSettings().value(asYouGoKey, true).toBool());
    m_threshold->setObjectName("confidence");
    m_threshold->setAccessibleName(tr("Minimum confidence"));
    m_threshold->setRange(qRound(100 * weakestSuggestion), 95);
    m_note->setWordWrap(true);
    m_note->setObjectName("suggestionNote");
    m_note->setAlignment(Qt::AlignTop);
    m_note->setMinimumHeight(3 * fontMetrics().height());
    setLayout(column({row({headingLabel(tr("Suggestions"), 1), {m_run, 1}, m_asYouGo}),
                      makeRequests(page), new TaskIndicator(m_task),
                      row({m_thresholdLabel, {m_threshold, 1}}), makeDecisions(page), m_note}));

    connect(m_threshold, &QSlider::valueChanged, this, [this](int percent) {
        m_thresholdLabel->setText(tr("Confidence %L1").arg(percent / 100.0, 0, 'f', 2));
        m_images.setConfidence(percent / 100.0);
        m_editor.setThreshold(percent / 100.0);
    });
    connect(m_asYouGo, &QCheckBox::toggled, this, [this](bool on) {
        QSettings().setValue(asYouGoKey, on);
        refresh();
    });
    connect(&editor, &ImageEditor::changed, this, [this] {
        m_remark.clear();
        refresh();
    });
    connect(&m_quick, &QuickAssistant::changed, this, &SuggestionPanel::refresh);
    connect(&document, &Document::left, &m_task, &BackgroundTask::requestStop);
    connect(m_run, &RunPicker::changed, this, &SuggestionPanel::refresh);
    connect(&m_task, &BackgroundTask::runningChanged, this, &SuggestionPanel::refresh);
    const auto report = [this](const QString& message) {
        if (m_askedOf == m_document.folder())
            emit m_document.problem(message);
    };
    connect(&m_task, &BackgroundTask::failed, this, report);
    connect(&m_task, &BackgroundTask::noticed, this, report);
    m_threshold->setValue(qRound(100 * doubtfulScore));
    m_run->offerUntrained();
}

QLayout* SuggestionPanel::makeRequests(QWidget* page)
{
    QBoxLayout* line = row({});
    const auto add = [&](const QString& text, const QString& brief, const QString& key,
                         const std::function<void()>& slot) {
        m_requests << action(page, text, {key}, slot);
        m_requests.last()->setIconText(brief);
        line->addWidget(buttonFor(m_requests.last()));
    };
    add(tr("Suggest objects in this image"), tr("This image"), tr("S"),
        [this] { suggest({m_editor.image()->id}, false); });
    add(tr("Suggest objects in all unlabelled images"), tr("All unlabelled"), tr("Shift+S"),
        [this] { suggest(m_document.dataset().unlabelledIds(), true); });
    add(tr("Suggest a mask for every box"), tr("Box to mask"), tr("Shift+C"),
        [this] { suggestMasksForBoxes(); });
    return line;
}

QLayout* SuggestionPanel::makeDecisions(QWidget* page)
{
    auto* grid = new QGridLayout;
    const auto add = [&](const QString& text, const QString& brief, const QList<QKeySequence>& keys,
                         Decision decision, bool all) {
        m_decisions << action(page, text, keys,
                              [this, decision, all] { m_editor.decide(decision, all); });
        m_decisions.last()->setIconText(brief);
        grid->addWidget(buttonFor(m_decisions.last()), all ? 1 : 0,
                        decision == Decision::Accept ? 0 : 1);
    };
    add(tr("Accept the marked suggestion"), tr("Accept"), {tr("Y")}, Decision::Accept, false);
    add(tr("Accept all visible suggestions"), tr("Accept all"), {tr("Shift+Y")}, Decision::Accept,
        true);
    add(tr("Reject the marked suggestion"), tr("Reject"), {tr("X")}, Decision::Reject, false);
    add(tr("Reject all suggestions"), tr("Reject all"), {tr("Shift+X")}, Decision::Reject, true);
    QAction* byClass =
        action(page, tr("Decide on all images' suggestions, by class"), {tr("Shift+G")},
               [this] { (new SuggestionGrid(m_document, m_images.confidence(), this))->open(); });
    byClass->setIconText(tr("By class…"));
    grid->addWidget(buttonFor(byClass), 0, 2);
    return grid;
}

void SuggestionPanel::suggest(const std::vector<ImageId>& ids, bool thenOrder)
{
    if (ids.empty()) {
        m_remark = tr("Every image is labelled.");
        refresh();
        return;
    }
    SuggestionRequest request = suggestionRequest(m_run->run().value(), m_document.dataset(), ids);
    if (const std::optional<QuickModel> model = m_quick.model();
        model && !thenOrder && m_asYouGo->isChecked() && request.run == quickModelName)
        request.quick = *model;
    const auto found = std::make_shared<SuggestionResults>();
    m_askedOf = m_document.folder();
    m_task.start(
        [found, request, session = m_document.predictions()](const Monitor& monitor) {
            *found = suggestObjects(*session, request, monitor);
        },
        [this, found, thenOrder] {
            if (m_askedOf == m_document.folder())
                receive(*found, thenOrder);
        });
}

void SuggestionPanel::receive(const SuggestionResults& suggestions, bool thenOrder)
{
    m_document.perform(
        tr("Suggest objects"),
        offerSuggestions(m_document.dataset(), m_document.freeClassId(), suggestions));
    if (thenOrder && !suggestions.found.empty()) {
        m_images.setFilter(
            {.state = ImageFilter::State::NotLabelled, .order = ImageFilter::Order::MostUncertain});
        if (m_images.rowCount() > 0)
            m_editor.setImage(m_images.idAt(0));
        m_remark = tr("The unlabelled images are now listed with the most uncertain first. Press N "
                      "to go to the next one.");
    } else if (m_editor.image() && m_editor.image()->suggestions.empty()) {
        m_remark = suggestions.verdict.empty() ? tr("Nothing new was found.") : QString();
    }
    m_remark = (m_remark + ' ' + toQString(suggestions.verdict)).trimmed();
    refresh();
}

void SuggestionPanel::suggestMasksForBoxes()
{
    const auto masks = std::make_shared<std::map<ImageId, std::vector<Suggestion>>>();
    m_askedOf = m_document.folder();
    m_task.start(
        [masks, session = m_document.predictions(),
         dataset = m_document.dataset()](const Monitor& monitor) {
            *masks = suggestMasks(*session, dataset.images, dataset.mapping, monitor);
        },
        [this, masks] {
            if (m_askedOf == m_document.folder())
                m_document.perform(tr("Suggest masks"),
                                   setSuggestedMasks(m_document.dataset(), *masks));
        });
}

QString SuggestionPanel::describeSuggestions() const
{
    const Image* image = m_editor.image();
    if (!image || image->suggestions.empty())
        return {};
    const std::string& source = image->suggestions.front().source;
    const QString from = source.empty()             ? tr("a model")
                         : source == quickModelName ? tr("the quick model")
                                                    : toQString(source);
    const std::size_t shown = m_editor.shownSuggestions();
    if (shown == 0)
        return tr("All suggestions here, from %2, lie below the slider. The best has %L1.")
            .arg(image->suggestions.front().score, 0, 'f', 2)
            .arg(from);
    return tr("%L1 on show, from %2. Space accepts them.").arg(shown).arg(from);
}

void SuggestionPanel::refresh()
{
    for (QAction* request : std::as_const(m_requests))
        request->setEnabled(m_run->run() && m_editor.image() && !m_task.isRunning());
    for (QAction* decision : std::as_const(m_decisions))
        decision->setEnabled(m_editor.shownSuggestions() > 0);
    m_decisions.last()->setEnabled(m_editor.image() && !m_editor.image()->suggestions.empty());

    const bool isQuick = m_run->run() == quickModelName;
    m_asYouGo->setVisible(isQuick);
    m_quick.setActive(isQuick && m_asYouGo->isChecked() && isVisible());
    QStringList lines{m_remark.isEmpty() ? describeSuggestions() : m_remark};
    if (isQuick && m_asYouGo->isChecked() && m_remark.isEmpty())
        lines << m_quick.status();
    else if (m_run->run() == readyMadeModel().name && lines.front().isEmpty())
        lines << tr("A pretrained model, downloaded on first use, suggests everyday objects such "
                    "as people, vehicles and animals.");
    m_note->setText(lines.join(' ').trimmed());
}

} // namespace headroom::ui

#include "moc_suggestion_panel.cpp"

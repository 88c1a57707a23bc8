#include "ui/annotate/suggestion_panel.h"

#include "ui/document/run_picker.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/task_indicator.h"

#include <QSlider>

namespace headroom::ui {

SuggestionPanel::SuggestionPanel(Document& document, ImageListModel& images, ImageEditor& editor,
                                 QWidget* page)
    : m_document(document),
      m_images(images),
      m_editor(editor),
      m_run(new RunPicker(document)),
      m_threshold(new QSlider(Qt::Horizontal)),
      m_thresholdLabel(plainLabel()),
      m_note(quietLabel())
{
    m_requests << action(page, tr("Suggest boxes for this image"), {tr("S")},
                         [this] { suggest({m_editor.image()->id}, false); })
               << action(page, tr("Suggest boxes for all unlabelled images"), {tr("Shift+S")},
                         [this] { suggest(m_document.dataset().unlabelledIds(), true); });
    m_requests[0]->setIconText(tr("This image"));
    m_requests[1]->setIconText(tr("All unlabelled"));
    m_threshold->setObjectName("confidence");
    m_threshold->setAccessibleName(tr("Minimum confidence"));
    m_threshold->setRange(qRound(100 * weakestSuggestion), 95);
    m_note->setWordWrap(true);
    setLayout(column({row({headingLabel(tr("Suggestions"), 1), {m_run, 1}}),
                      row({buttonFor(m_requests[0]), buttonFor(m_requests[1])}),
                      new TaskIndicator(m_task), row({m_thresholdLabel, {m_threshold, 1}}),
                      makeDecisions(page), m_note}));

    connect(m_threshold, &QSlider::valueChanged, this, [this](int percent) {
        m_thresholdLabel->setText(tr("Confidence %L1").arg(percent / 100.0, 0, 'f', 2));
        m_editor.setThreshold(percent / 100.0);
    });
    connect(&editor, &ImageEditor::changed, this, &SuggestionPanel::refresh);
    connect(m_run, &RunPicker::changed, this, &SuggestionPanel::refresh);
    connect(&m_task, &BackgroundTask::runningChanged, this, &SuggestionPanel::refresh);
    connect(&m_task, &BackgroundTask::failed, &document, &Document::problem);
    connect(&m_task, &BackgroundTask::noticed, &document, &Document::problem);
    m_threshold->setValue(qRound(100 * doubtfulScore));
    m_run->offerReadyMade();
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
    return grid;
}

void SuggestionPanel::suggest(const std::vector<ImageId>& ids, bool thenOrder)
{
    if (ids.empty()) {
        m_note->setText(tr("Every image is labelled."));
        m_note->show();
        return;
    }
    const auto found = std::make_shared<SuggestionResults>();
    m_task.start(
        [found, session = m_document.predictions(),
         request = suggestionRequest(*m_run->run(), m_document.dataset(), ids)](
            const Monitor& monitor) { *found = suggestObjects(*session, request, monitor); },
        [this, found, thenOrder, project = m_document.folder()] {
            if (project == m_document.folder())
                receive(*found, thenOrder);
        });
}

void SuggestionPanel::receive(const SuggestionResults& suggestions, bool thenOrder)
{
    m_document.perform(
        tr("Suggest boxes"),
        offerSuggestions(m_document.dataset(), m_document.freeClassId(), suggestions));
    if (thenOrder)
        m_images.setFilter(
            {.state = ImageFilter::State::NotLabelled, .order = ImageFilter::Order::MostUncertain});
    if (thenOrder || m_editor.shownSuggestions() == 0) {
        m_note->setText(thenOrder ? tr("The unlabelled images are now listed with the most "
                                       "uncertain first. Press N to go to the next one.")
                                  : tr("Nothing new was found at this confidence."));
        m_note->show();
    }
}

void SuggestionPanel::refresh()
{
    for (QAction* request : std::as_const(m_requests))
        request->setEnabled(m_run->run() && m_editor.image() && !m_task.isRunning());
    for (QAction* decision : std::as_const(m_decisions))
        decision->setEnabled(m_editor.shownSuggestions() > 0);
    m_decisions.last()->setEnabled(m_editor.image() && !m_editor.image()->suggestions.empty());
    m_note->setText(
        tr("A pretrained model, downloaded on first use, suggests everyday objects such as people, "
           "vehicles and animals. For other objects, label some images and train a model."));
    m_note->setVisible(!m_run->hasTrainedRun());
}

} // namespace headroom::ui

#include "moc_suggestion_panel.cpp"

#include "ui/annotate/quick_assistant.h"

#include <ranges>

namespace headroom::ui {

QuickAssistant::QuickAssistant(Document& document, ImageEditor& editor, QObject* parent)
    : QObject(parent),
      m_document(document),
      m_editor(editor),
      m_learning(
          [this](std::optional<QuickModel> model) {
              if (!model || !m_model || model->source != m_model->source)
                  m_asked.clear();
              m_model = std::move(model);
              m_problem.clear();
              predictNext();
          },
          [this](const QString& message) { m_problem = message; }),
      m_predicting(
          [this](std::pair<ImageId, SuggestionResults> answer) {
              m_found[answer.first] = std::move(answer.second);
              if (m_editor.image() && m_editor.image()->id == answer.first)
                  offer();
          },
          [this](const QString& message) {
              m_problem = message;
              m_kind = ShapeKind::Box; // Boxes need no further download.
              emit changed();
          })
{
    connect(&m_learning.task(), &BackgroundTask::runningChanged, this, &QuickAssistant::learnIfDue,
            Qt::QueuedConnection);
    connect(&m_predicting.task(), &BackgroundTask::runningChanged, this,
            &QuickAssistant::predictNext, Qt::QueuedConnection);
    m_retry.setSingleShot(true);
    connect(&m_retry, &QTimer::timeout, this, &QuickAssistant::learnIfDue);
    connect(&document, &Document::edited, this, &QuickAssistant::noteEdit);
    connect(&document, &Document::left, this, &QuickAssistant::forget);
    connect(&document, &Document::opened, this, [this] { m_hasNewLabels = true; });
    connect(
        &editor, &ImageEditor::imageChanged, this,
        [this] {
            takeLabels();
            offer();
            predictNext();
        },
        Qt::QueuedConnection);
}

void QuickAssistant::setActive(bool active)
{
    if (std::exchange(m_isActive, active) == active)
        return;
    if (!active) {
        m_hasNewLabels = m_hasNewLabels || m_learning.task().isRunning() || m_due;
        m_due.reset();
        m_learning.cancel();
    }
    takeLabels();
    predictNext();
}

void QuickAssistant::expect(std::vector<ImageId> upcoming)
{
    m_upcoming = std::move(upcoming);
    predictNext();
}

std::optional<QuickModel> QuickAssistant::model() const
{
    if (!m_model)
        return std::nullopt;
    const std::vector<std::string> names = m_document.dataset().classNames();
    const std::vector<std::string>& known = m_model->source.description.classes;
    return std::ranges::mismatch(known, names).in1 == known.end() ? m_model : std::nullopt;
}

QString QuickAssistant::status() const
{
    if (!m_problem.isEmpty())
        return m_problem;
    const std::optional<QuickModel> current = model();
    if (!current && m_retry.isActive())
        return tr("The quick model learns once the training that uses the CPU has ended.");
    if (!current)
        return tr("The quick model learns your classes as you label, and starts suggesting after "
                  "about three images.");
    const QString score = tr("AP50 %L1 on held-out labels, from %L2 images")
                              .arg(current->score.ap50, 0, 'f', 2)
                              .arg(current->score.images);
    return current->score.isUseful() ? tr("Quick model: %1.").arg(score)
                                     : tr("The quick model stays quiet for now: %1.").arg(score);
}

void QuickAssistant::forget()
{
    m_learning.cancel();
    m_predicting.cancel();
    m_latest.clear();
    m_due.reset();
    m_model.reset();
    m_problem.clear();
    m_upcoming.clear();
    m_found.clear();
}

void QuickAssistant::noteEdit(const Edit& edit)
{
    m_hasNewLabels = m_hasNewLabels || !edit.classes.empty() || edit.addsOrRemovesImages();
    for (const ImageChange& change : edit.images | std::views::take(8)) {
        if (change.objects.empty() && change.before && change.after &&
            change.before->labelled == change.after->labelled &&
            change.before->rejected == change.after->rejected)
            continue;
        m_hasNewLabels = true;
        m_found.erase(change.id());
        std::erase(m_latest, change.id());
        m_latest.insert(m_latest.begin(), change.id());
    }
}

void QuickAssistant::takeLabels()
{
    const Dataset& dataset = m_document.dataset();
    if (m_isActive && m_hasNewLabels && !std::ranges::all_of(dataset.images, &Image::labelled)) {
        m_hasNewLabels = false;
        m_kind = usualKindOf(dataset);
        if (QuickLabels labels = QuickLabels::of(dataset, m_latest); labels.labelledImages() > 0)
            m_due = std::move(labels);
    }
    learnIfDue();
}

void QuickAssistant::learnIfDue()
{
    // A run's plan has not counted on the memory that this takes.
    const bool isDue = m_due && !m_learning.task().isRunning();
    if (isDue && CardClaim::exists(CardClaim::Use::Training, CardClaim::host()))
        m_retry.start(std::chrono::seconds(5));
    else if (isDue)
        m_learning.ask([session = m_learningSession,
                        labels = std::exchange(m_due, {}).value()](const Monitor& monitor) {
            return tryToLearn(*session, labels, monitor);
        });
    emit changed();
}

void QuickAssistant::offer()
{
    const auto found =
        m_editor.image() && m_isActive ? m_found.find(m_editor.image()->id) : m_found.end();
    if (found == m_found.end())
        return;
    const Edit edit =
        offerSuggestions(m_document.dataset(), m_document.freeClassId(), found->second);
    if (edit.classes.empty() && !edit.images.empty())
        m_editor.offer(edit.images.front().after.value().suggestions);
}

void QuickAssistant::predictNext()
{
    const std::optional<QuickModel> current = model();
    if (!m_isActive || !current || !current->score.isUseful() || !m_editor.image() ||
        m_predicting.task().isRunning())
        return;
    std::vector<ImageId> wanted = m_upcoming;
    wanted.insert(wanted.begin(), m_editor.image()->id);
    std::erase_if(m_found, [&wanted](const auto& entry) {
        return std::ranges::count(wanted, entry.first) == 0;
    });
    std::erase_if(m_asked, [&wanted](ImageId id) { return std::ranges::count(wanted, id) == 0; });
    const Dataset& dataset = m_document.dataset();
    for (const ImageId id : wanted) {
        const Image* image = id == wanted.front() ? m_editor.image() : dataset.findImage(id);
        if (!image || image->labelled || !image->suggestions.empty() || !m_asked.insert(id).second)
            continue;
        m_predicting.ask([id, session = m_document.predictions(),
                          request = SuggestionRequest{quickModelName,
                                                      dataset.classes,
                                                      dataset.mapping,
                                                      {{id, image->file}},
                                                      {},
                                                      *current,
                                                      m_kind}](const Monitor& monitor) {
            return std::pair(id, suggestObjects(*session, request, monitor));
        });
        return;
    }
}

} // namespace headroom::ui

#include "moc_quick_assistant.cpp"

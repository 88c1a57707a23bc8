#include "ui/annotate/segment_assistant.h"

#include "engine/imaging/mask_shapes.h"

namespace headroom::ui {

SegmentAssistant::SegmentAssistant(Document& document, QObject* parent)
    : QObject(parent), m_document(document)
{
    m_lull.setSingleShot(true);
    m_lull.setInterval(300);
    m_patience.setSingleShot(true);
    m_patience.setInterval(300);
    connect(&m_lull, &QTimer::timeout, this, &SegmentAssistant::startNext);
    connect(&m_patience, &QTimer::timeout, this,
            [this] { emit statusChanged(tr("Looking at the image…")); });
    connect(&m_task, &BackgroundTask::runningChanged, this, &SegmentAssistant::startNext,
            Qt::QueuedConnection);
    connect(&m_task, &BackgroundTask::progressed, this,
            [this](const QString& activity, int percent) {
                if (percent > 0 && percent < 100)
                    emit statusChanged(tr("%1, %2%").arg(activity).arg(percent));
            });
    connect(&m_task, &BackgroundTask::noticed, &document, &Document::problem);
    connect(&m_task, &BackgroundTask::failed, this,
            [this](const QString& message, Error::Kind kind) {
                if (m_running == Urgency::Ahead && kind == Error::Kind::BadInput) {
                    m_ahead.clear(); // That image will say what is wrong when it is shown.
                    return;
                }
                m_hasFailed = true;
                dropAll();
                emit m_document.problem(tr("Click to segment is not available. %1").arg(message));
            });
    connect(&document, &Document::left, this, [this] {
        ++m_project;
        dropAll();
        m_task.requestStop();
    });
}

void SegmentAssistant::dropAll()
{
    m_clicks.clear();
    m_preview.reset();
    m_ahead.clear();
}

void SegmentAssistant::ask(Question question)
{
    m_hasFailed = false;
    m_preview.reset();
    m_clicks.push_back(std::move(question));
    startNext();
}

void SegmentAssistant::preview(std::optional<Question> question)
{
    m_preview = std::move(question);
    startNext();
}

void SegmentAssistant::encodeAhead(const std::vector<Path>& files)
{
    m_ahead.assign(files.begin(), files.end());
    if (m_task.isRunning() && m_running != Urgency::Click)
        m_task.requestStop();
    startNext();
}

void SegmentAssistant::startNext()
{
    if (m_task.isRunning()) {
        // The worker keeps what it has encoded so far.
        if (m_running == Urgency::Ahead && (m_preview || !m_clicks.empty()))
            m_task.requestStop();
        return;
    }
    m_patience.stop();
    emit statusChanged({});
    if (m_hasFailed)
        return;
    if (!m_clicks.empty()) {
        start(m_clicks.front(), Urgency::Click);
        m_clicks.pop_front();
    } else if (const std::optional<Question> question = std::exchange(m_preview, {})) {
        start(*question, Urgency::Preview);
    } else if (!m_ahead.empty() && !m_lull.isActive()) {
        start({{m_ahead.front()}}, Urgency::Ahead);
    }
}

void SegmentAssistant::start(const Question& question, Urgency urgency)
{
    m_running = urgency;
    if (urgency != Urgency::Ahead) {
        m_lull.start();
        m_patience.start();
    }
    const auto shape = std::make_shared<std::optional<Shape>>();
    m_task.start(
        [shape, image = question.image, kind = question.kind, session = m_session,
         mapping = m_document.dataset().mapping](const Monitor& monitor) {
            const DetectionsEvent result = segmentImage(*session, image, mapping, monitor);
            if (!result.detections.empty())
                *shape = shapeFromMask(result.detections.front().shape.mask(), kind, result.size);
        },
        [this, shape, question, project = m_project] {
            if (!question.image.window)
                std::erase(m_ahead, question.image.file);
            if (*shape && project == m_project)
                question.receive(**shape);
            emit answered();
        });
}

} // namespace headroom::ui

#include "moc_segment_assistant.cpp"

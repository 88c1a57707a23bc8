#include "ui/train/run_control.h"

#include "engine/commands/runs/run_queue.h"
#include "engine/commands/runs/runs.h"
#include "ui/widgets/engine_text.h"

namespace headroom::ui {

RunControl::RunControl(QObject* parent) : QObject(parent)
{
    connect(&m_task, &BackgroundTask::runningChanged, this, [this](bool running) {
        m_isPaused = false;
        emit changed();
        if (!running && !m_isStopping)
            QMetaObject::invokeMethod(this, &RunControl::startNext, Qt::QueuedConnection);
    });
    connect(&m_adjuster, &BackgroundTask::failed, this, &RunControl::adjustmentFailed);
    connect(
        &m_adjuster, &BackgroundTask::runningChanged, this, [this] { adjust({}); },
        Qt::QueuedConnection);
}

void RunControl::enterProject(const Path& project, std::vector<Settings> queue)
{
    m_project = project;
    m_queue = std::move(queue);
    emit changed();
}

void RunControl::storeQueue()
{
    try {
        writeQueue(m_project, m_queue);
    } catch (const std::exception& exception) {
        emit adjustmentFailed(engineText(exception));
    }
}

void RunControl::enqueue(const Settings& settings)
{
    m_queue.insert(isTraining() ? m_queue.end() : m_queue.begin(), settings);
    if (isTraining())
        storeQueue();
    startNext();
    emit changed();
}

void RunControl::dequeue(std::size_t place)
{
    if (place < m_queue.size())
        m_queue.erase(m_queue.begin() + static_cast<std::ptrdiff_t>(place));
    storeQueue();
    emit changed();
}

void RunControl::startNext()
{
    if (isTraining() || m_queue.empty())
        return;
    m_run = reserveRunFolder(m_project);
    const Settings settings = m_queue.front();
    m_queue.erase(m_queue.begin());
    storeQueue();
    emit newRunBegan();
    launch(std::bind_front(trainRun, m_project, m_run, settings));
}

void RunControl::resume(const Path& run)
{
    if (isTraining())
        return;
    m_run = run;
    launch(std::bind_front(resumeRun, run, Overrides()));
}

void RunControl::launch(const std::function<void(const Monitor&, const EventSink&)>& command)
{
    m_hasStarted = m_isStopping = false;
    const auto receive = [this](const Event& event) {
        const bool starts = std::holds_alternative<StartEvent>(event);
        m_hasStarted = m_hasStarted || starts;
        emit eventArrived(event);
        // A run that misses its images pauses itself, and goes on by itself.
        const bool mayPause =
            std::holds_alternative<PauseEvent>(event) || std::holds_alternative<NoticeEvent>(event);
        if (mayPause)
            m_isPaused = isPauseRequested(m_run);
        if (starts || mayPause)
            emit changed();
    };
    m_task.start([this, command, receive](const Monitor& monitor) {
        command(monitor, [&](const Event& event) {
            QMetaObject::invokeMethod(this, [receive, event] { receive(event); });
        });
    });
}

void RunControl::setPaused(bool paused)
{
    try {
        pauseRun(m_run, paused);
        m_isPaused = paused;
    } catch (const std::exception& exception) {
        emit adjustmentFailed(engineText(exception));
    }
    emit changed();
}

void RunControl::adjust(const Overrides& change)
{
    for (const auto& [key, value] : change)
        m_waitingChange[key] = value;
    if (!m_adjuster.isRunning() && !m_waitingChange.empty())
        m_adjuster.start([run = m_run, all = std::exchange(m_waitingChange, {})](
                             const Monitor& monitor) { adjustRun(run, all, monitor); },
                         [this] { emit changed(); });
}

void RunControl::stop()
{
    m_isStopping = true;
    m_task.requestStop();
    emit changed();
}

} // namespace headroom::ui

#include "moc_run_control.cpp"

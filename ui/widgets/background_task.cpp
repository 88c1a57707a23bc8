#include "ui/widgets/background_task.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/engine_text.h"

namespace headroom::ui {

BackgroundTask::~BackgroundTask()
{
    requestStop();
    if (m_thread)
        m_thread->wait();
}

void BackgroundTask::start(Work work, std::function<void()> onSuccess)
{
    Q_ASSERT(!isRunning());
    m_thread.reset(
        QThread::create([this, work = std::move(work), onSuccess = std::move(onSuccess)] {
            std::optional<Error> error;
            try {
                work(monitor());
            } catch (const std::exception& exception) {
                error = Error::from(exception);
            }
            QMetaObject::invokeMethod(this, [this, error, onSuccess] { finish(error, onSuccess); });
        }));
    m_thread->start();
    emit runningChanged(true);
}

void BackgroundTask::requestStop()
{
    if (m_thread)
        m_thread->requestInterruption();
}

Monitor BackgroundTask::monitor()
{
    // Work may report a hundred thousand items; the window hears of each percent once.
    auto progress = [this, shown = std::pair<std::string, int>()](const Progress& now) mutable {
        const std::pair state(now.activity,
                              now.total > 0 ? static_cast<int>(100 * now.done / now.total) : -1);
        if (std::exchange(shown, state) != state)
            emit progressed(toQString(state.first), state.second);
    };
    return {progress, [this](const std::string& message) { emit noticed(engineText(message)); },
            [] { return QThread::currentThread()->isInterruptionRequested(); }};
}

void BackgroundTask::finish(const std::optional<Error>& error,
                            const std::function<void()>& onSuccess)
{
    m_thread->wait();
    m_thread.reset();
    emit runningChanged(false);
    if (error && error->kind() != Error::Kind::Cancelled)
        emit failed(engineText(*error), error->kind());
    else if (!error && onSuccess)
        onSuccess();
}

} // namespace headroom::ui

#include "moc_background_task.cpp"

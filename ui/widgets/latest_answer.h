#pragma once

#include "engine/core/qt_strings.h"
#include "ui/widgets/background_task.h"

namespace headroom::ui {

/// Answers questions in the background, one at a time. Only the latest is answered: an earlier one
/// is dropped, or cancelled if it has begun.
template <typename Answer>
class LatestAnswer {
public:
    using Question = std::function<Answer(const Monitor&)>;

    /// Both are called on this object's thread.
    LatestAnswer(std::function<void(Answer)> onAnswer,
                 std::function<void(const QString&)> onFailure)
        : m_onAnswer(std::move(onAnswer))
    {
        QObject::connect(&m_task, &BackgroundTask::failed, &m_task,
                         [this, onFailure = std::move(onFailure)](const QString& message) {
                             if (!m_stale)
                                 onFailure(message);
                         });
        QObject::connect(
            &m_task, &BackgroundTask::runningChanged, &m_task, [this] { startNext(); },
            Qt::QueuedConnection);
    }

    BackgroundTask& task() { return m_task; }

    void ask(Question question)
    {
        cancel();
        m_next = std::move(question);
        startNext();
    }

    void cancel()
    {
        m_next = {};
        m_stale = true;
        m_task.requestStop();
    }

private:
    void startNext()
    {
        if (!m_next || m_task.isRunning())
            return;
        m_stale = false;
        const auto answer = std::make_shared<std::optional<Answer>>();
        m_task.start([answer, question = std::exchange(m_next, {})](
                         const Monitor& monitor) { *answer = question(monitor); },
                     [this, answer] {
                         if (!m_stale)
                             m_onAnswer(std::move(**answer));
                     });
    }

    std::function<void(Answer)> m_onAnswer;
    Question m_next;
    bool m_stale = false;
    BackgroundTask m_task;
};

} // namespace headroom::ui

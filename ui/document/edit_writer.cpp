#include "ui/document/edit_writer.h"

#include "engine/project/project.h"
#include "ui/widgets/engine_text.h"

#include <QDeadlineTimer>

namespace headroom::ui {

using namespace std::chrono_literals;

EditWriter::EditWriter(Path project, QObject* parent)
    : QObject(parent),
      m_project(std::move(project)),
      m_thread(QThread::create(&EditWriter::work, this))
{
    m_thread->start();
}

EditWriter::~EditWriter()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_closing = true;
    }
    m_changed.notify_all();
    m_thread->wait();
}

void EditWriter::store(Edit edit)
{
    std::unique_lock lock(m_mutex);
    m_queue.push_back(std::move(edit));
    m_changed.notify_all();
    if (m_queue.size() == 1)
        m_changed.wait_for(lock, 60ms, [this] { return m_queue.empty(); });
}

bool EditWriter::isIdle() const
{
    const std::scoped_lock lock(m_mutex);
    return m_queue.empty();
}

void EditWriter::work()
{
    const auto waitUntil = [this](const auto& condition) {
        std::unique_lock lock(m_mutex);
        m_changed.wait_for(lock, 500ms, [&] { return m_closing || condition(); });
        return !m_closing;
    };
    for (bool open = true;;) {
        try {
            Project project = Project::open(m_project);
            std::int64_t version = project.foreignVersion();
            QDeadlineTimer nextCopy;
            for (storeAll(project); open; storeAll(project)) {
                if (isIdle() && nextCopy.hasExpired()) {
                    project.backUpLabels();
                    nextCopy.setRemainingTime(1min);
                }
                if (const std::int64_t now = project.foreignVersion();
                    std::exchange(version, now) != now)
                    emit changedElsewhere(false);
                open = waitUntil([this] { return !m_queue.empty(); });
            }
        } catch (const std::exception& exception) {
            if (!isIdle())
                emit failed(engineText(exception));
        }
        if (!open)
            return;
        open = waitUntil([] { return false; });
    }
}

void EditWriter::storeAll(Project& project)
{
    for (std::unique_lock lock(m_mutex); !m_queue.empty();) {
        const Edit& edit = m_queue.front(); // Adding to a deque moves nothing.
        lock.unlock();
        if (!project.apply(edit))
            emit changedElsewhere(true);
        lock.lock();
        m_queue.pop_front();
        if (m_queue.empty()) {
            m_changed.notify_all();
            emit caughtUp();
        }
    }
}

} // namespace headroom::ui

#include "moc_edit_writer.cpp"

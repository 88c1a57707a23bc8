#pragma once

#include "engine/dataset/edit.h"

#include <QObject>
#include <QThread>

#include <condition_variable>
#include <deque>
#include <mutex>

namespace headroom {
class Project;
}

namespace headroom::ui {

/// Stores a project's edits in order on a thread of its own, so that a slow or locked disk never
/// blocks the window. A write that fails is tried again until it succeeds.
class EditWriter : public QObject {
    Q_OBJECT

public:
    explicit EditWriter(Path project, QObject* parent = nullptr);
    /// Tries what is left once more.
    ~EditWriter() override;

    /// Waits a moment for the edit to be on disk, which it usually is by then.
    void store(Edit edit);
    bool isIdle() const;

signals:
    void failed(const QString& message);
    void caughtUp();
    /// Another program has written to the project. With `conflict`, it had changed what an edit
    /// started from, and that edit was not stored.
    void changedElsewhere(bool conflict);

private:
    void work();
    void storeAll(Project& project);

    Path m_project;
    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<Edit> m_queue;
    bool m_closing = false;
    std::unique_ptr<QThread> m_thread;
};

} // namespace headroom::ui

#pragma once

#include "engine/core/monitor.h"

#include <QObject>
#include <QThread>

#include <memory>

namespace headroom::ui {

/// Runs one of the engine's blocking commands at a time, off the window's thread. Its signals
/// arrive on the window's thread.
class BackgroundTask : public QObject {
    Q_OBJECT

public:
    using Work = std::function<void(const Monitor&)>;

    using QObject::QObject;
    /// Asks the work to stop, and waits for it.
    ~BackgroundTask() override;

    bool isRunning() const { return m_thread != nullptr; }
    /// `onSuccess` runs on this object's thread, and may start the next work.
    void start(Work work, std::function<void()> onSuccess = {});
    void requestStop();

signals:
    void runningChanged(bool running);
    /// `percent` is negative where the total is not known.
    void progressed(const QString& activity, int percent);
    void noticed(const QString& message);
    /// Not emitted for work that was cancelled.
    void failed(const QString& message, headroom::Error::Kind kind);

private:
    Monitor monitor();
    void finish(const std::optional<Error>& error, const std::function<void()>& onSuccess);

    std::unique_ptr<QThread> m_thread;
};

} // namespace headroom::ui

#pragma once

#include "engine/commands/training/training.h"
#include "ui/widgets/background_task.h"

namespace headroom::ui {

/// Trains one run at a time in the background, and then those that wait in its queue.
class RunControl : public QObject {
    Q_OBJECT

public:
    explicit RunControl(QObject* parent = nullptr);

    bool isTraining() const { return m_task.isRunning(); }
    /// A worker is making steps, which can be paused or adjusted.
    bool isLive() const { return isTraining() && m_hasStarted && !m_isStopping; }
    bool isPaused() const { return m_isPaused; }
    bool isStopping() const { return m_isStopping; }
    /// The one in training, or the last that was.
    const Path& run() const { return m_run; }
    const std::vector<Settings>& queue() const { return m_queue; }
    BackgroundTask& task() { return m_task; }

    /// The queue is the one that the project has stored. It waits until it is started.
    void enterProject(const Path& project, std::vector<Settings> queue);
    /// Does nothing while a run trains.
    void startNext();
    /// Starts it now, or after the others. It takes the labels as they are when it starts.
    void enqueue(const Settings& settings);
    void dequeue(std::size_t place);
    void resume(const Path& run);
    void setPaused(bool paused);
    void adjust(const Overrides& change);
    /// The queue then waits until another run is started.
    void stop();

signals:
    void changed();
    void newRunBegan();
    void eventArrived(const headroom::Event& event);
    void adjustmentFailed(const QString& message);

private:
    void storeQueue();
    void launch(const std::function<void(const Monitor&, const EventSink&)>& command);

    Path m_project;
    Path m_run;
    std::vector<Settings> m_queue;
    Overrides m_waitingChange;
    bool m_hasStarted = false;
    bool m_isPaused = false;
    bool m_isStopping = false;
    BackgroundTask m_adjuster;
    BackgroundTask m_task; ///< Last, so that its thread ends before anything that it uses.
};

} // namespace headroom::ui

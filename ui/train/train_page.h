#pragma once

#include "engine/commands/training.h"
#include "ui/widgets/background_task.h"

#include <QWidget>

class QPushButton;

namespace headroom::ui {

class Banner;
class RunView;
class SettingsForm;

/// The settings, the buttons that start, stop and resume a run, and that run's progress.
class TrainPage : public QWidget {
    Q_OBJECT

public:
    explicit TrainPage(QWidget* parent = nullptr);

    void setProject(const Path& project, const TrainingOverview& overview);
    void startRun();
    bool isTraining() const { return m_task.isRunning(); }

signals:
    void trainingChanged(bool training);

private:
    using Launch = std::function<void(const Monitor&, const EventSink&)>;

    QWidget* makeControls();
    void resumeRun();
    void stopRun();
    void launch(const Launch& command);
    void receive(const Event& event);
    void showFailure(const QString& message, Error::Kind kind);
    void refresh();
    QString heading() const;

    Path m_project;
    std::optional<Path> m_run; ///< The run on show.
    bool m_stopping = false;
    Banner* m_banner;
    SettingsForm* m_form;
    RunView* m_view;
    QPushButton* m_start;
    QPushButton* m_stop;
    QPushButton* m_resume;
    BackgroundTask m_task; ///< Last, so that its thread ends before anything that it uses.
};

} // namespace headroom::ui

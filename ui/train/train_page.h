#pragma once

#include "engine/commands/runs/runs.h"
#include "ui/document/document.h"
#include "ui/train/run_control.h"

#include <QTimer>
#include <QWidget>

class QListWidget;
class QPushButton;
class QTabWidget;

namespace headroom::ui {

class Banner;
class GalleryList;
class PlanPanel;
class RunView;
class SamplePreview;
class SettingsEditor;

/// The settings with their plan, the buttons that control runs, and the run on show.
class TrainPage : public QWidget {
    Q_OBJECT

public:
    explicit TrainPage(Document& document, QWidget* parent = nullptr);

    /// For a project that has just been opened.
    void setOverview(const TrainingOverview& overview);
    void compareModels();
    void startRun();
    void resumeRun();
    const RunControl& control() const { return m_control; }

signals:
    void resplitWanted();

protected:
    void showEvent(QShowEvent* /*event*/) override { m_planTimer.start(); }

private:
    QWidget* makeControls();
    QWidget* makeTabs();
    void connectControl();

    void trainMore(Settings settings);
    void enqueue(const Settings& settings);
    void showRun(const std::optional<RunRecord>& run);
    void receive(const Event& event);
    void showFailure(const QString& message, Error::Kind kind);
    /// Until there is a run or the user chooses, the task follows the labels.
    void offerTasks();
    void updatePlan();
    void refresh();
    QString heading() const;

    Document& m_document;
    std::optional<Path> m_run; ///< The run on show.
    bool m_isTrainedElsewhere = false;
    bool m_wasTraining = false;
    TaskKind m_richestTask = TaskKind::Boxes; ///< When the tasks were last offered.
    Banner* m_banner;
    SettingsEditor* m_settings;
    PlanPanel* m_plan;
    RunView* m_view;
    SamplePreview* m_samples;
    GalleryList* m_predictions;
    QTabWidget* m_tabs = nullptr;
    QListWidget* m_queue = nullptr;
    QPushButton* m_startQueue = nullptr;
    QPushButton* m_resplit = nullptr;
    QPushButton* m_start = nullptr;
    QPushButton* m_pause = nullptr;
    QPushButton* m_resume = nullptr;
    QPushButton* m_stop = nullptr;
    QTimer m_planTimer;
    RunControl m_control; ///< Last, so that its thread ends before anything that it uses.
};

} // namespace headroom::ui

#include "ui/train/train_page.h"

#include "engine/commands/machine/diagnostics.h"
#include "engine/tasks/task.h"
#include "ui/train/model_dialog.h"
#include "ui/train/plan_panel.h"
#include "ui/train/previews.h"
#include "ui/train/run_table.h"
#include "ui/train/run_view.h"
#include "ui/train/settings_editor.h"
#include "ui/train/settings_form.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"

#include <QInputDialog>
#include <QListWidget>
#include <QTabWidget>

namespace headroom::ui {

TrainPage::TrainPage(Document& document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_banner(new Banner),
      m_settings(new SettingsEditor),
      m_plan(new PlanPanel),
      m_view(new RunView),
      m_samples(new SamplePreview(document)),
      m_predictions(new GalleryList(this))
{
    QBoxLayout* body = row({makeControls(), {column({m_plan, {makeTabs(), 1}}), 1}});
    body->setSpacing(16);
    body->itemAt(1)->layout()->setSpacing(6);
    setLayout(column({m_banner, {body, 1}}));

    m_planTimer.setSingleShot(true);
    m_planTimer.setInterval(40);
    connect(&m_planTimer, &QTimer::timeout, this, &TrainPage::updatePlan);
    connect(m_settings, &SettingsEditor::changed, this, &TrainPage::refresh);
    connect(&m_settings->form(), &SettingsForm::modelsWanted, this, &TrainPage::compareModels);
    connect(&document, &Document::opened, this, &TrainPage::refresh);
    connect(&document, &Document::stored, this, &TrainPage::refresh);
    connect(&document, &Document::runsChanged, this, &TrainPage::refresh);
    connect(m_plan, &PlanPanel::changeWanted, this, [this](const Overrides& change) {
        m_control.isLive() ? m_control.adjust(change) : m_settings->change(change);
        m_planTimer.start();
    });
    connectControl();
    refresh();
}

QWidget* TrainPage::makeControls()
{
    m_start = button("start", {}, this, [this] { startRun(); });
    m_pause = button("pause", tr("&Pause"), this, [this] { m_control.setPaused(true); });
    m_resume = button("resume", tr("&Resume"), this, [this] { resumeRun(); });
    m_stop = button("stop", tr("St&op"), this, [this] { m_control.stop(); });
    m_startQueue =
        button("startQueue", tr("Start the queued runs"), this, [this] { m_control.startNext(); });
    m_resplit = button("splitForTraining", tr("Split into train and val…"), this,
                       [this] { emit resplitWanted(); });
    m_start->setMinimumHeight(2 * fontMetrics().height());

    m_queue = new QListWidget;
    m_queue->setObjectName("queue");
    m_queue->setAccessibleName(tr("Queued runs"));
    m_queue->setToolTip(
        tr("Queued runs start one after another. Press Delete to remove the selected one."));
    m_queue->setMaximumHeight(4 * fontMetrics().height());
    m_queue->setContextMenuPolicy(Qt::ActionsContextMenu);
    action(m_queue, tr("Remove from the queue"), {QKeySequence::Delete},
           [this] { m_control.dequeue(static_cast<std::size_t>(m_queue->currentRow())); });

    QWidget* controls = widgetWith(column({{m_settings, 1},
                                           m_queue,
                                           m_startQueue,
                                           m_resplit,
                                           m_start,
                                           row({m_pause, m_resume, m_stop})}));
    controls->setFixedWidth(digitsWidth(43));
    return controls;
}

QWidget* TrainPage::makeTabs()
{
    auto* predictions = new Gallery(m_predictions, digitsWidth(36));
    predictions->setObjectName("predictions");
    predictions->setAccessibleName(tr("Predictions"));
    predictions->setHint(
        tr("After each validation, this shows what the run finds in a few val images."));
    auto* runs = new RunTable(m_document);
    connect(runs, &RunTable::showWanted, this, [this](const RunRecord& run) {
        if (!m_control.isTraining())
            showRun(run);
        else if (run.folder != m_run)
            m_banner->showNotice(tr("The Charts tab keeps showing the run that is training. To "
                                    "compare other runs, select them here."));
        m_tabs->setCurrentWidget(run.folder == m_run ? m_view : m_tabs->currentWidget());
    });
    connect(runs, &RunTable::trainMoreRequested, this, &TrainPage::trainMore);

    m_tabs = new QTabWidget;
    m_tabs->setObjectName("trainTabs");
    m_tabs->addTab(m_view, tr("Charts"));
    m_tabs->addTab(m_samples, tr("Samples"));
    m_tabs->addTab(widgetWith(column({predictions}), 8), tr("Predictions"));
    m_tabs->addTab(runs, tr("Runs"));
    return m_tabs;
}

void TrainPage::connectControl()
{
    connect(&m_control, &RunControl::changed, this, &TrainPage::refresh);
    connect(&m_control, &RunControl::eventArrived, this, &TrainPage::receive);
    connect(&m_control, &RunControl::newRunBegan, this, [this] {
        showRun(std::nullopt);
        m_run = m_control.run();
        m_tabs->setCurrentWidget(m_view);
    });
    connect(&m_control, &RunControl::adjustmentFailed, m_banner, &Banner::showError);
    connect(&m_control, &RunControl::adjustmentFailed, this, &TrainPage::refresh);
    connect(&m_control.task(), &BackgroundTask::progressed, m_view, &RunView::showActivity);
    connect(&m_control.task(), &BackgroundTask::failed, this, &TrainPage::showFailure);
    connect(&m_control.task(), &BackgroundTask::runningChanged, &m_document,
            &Document::runsChanged);
}

void TrainPage::setOverview(const TrainingOverview& overview)
{
    m_banner->dismiss();
    m_plan->startAfresh();
    m_control.enterProject(m_document.folder(), overview.queue);
    m_settings->form().setSettings(overview.settings);
    m_richestTask = TaskKind::Boxes;
    showRun(overview.latestRun);
}

void TrainPage::showRun(const std::optional<RunRecord>& run)
{
    m_run = run ? std::optional(run->folder) : std::nullopt;
    m_isTrainedElsewhere = run && run->isLive;
    m_view->setHistory(run ? run->history : History());
    m_predictions->setItems(previewItemsOf(m_view->history(), m_document.dataset()));
    refresh();
}

void TrainPage::compareModels()
{
    std::vector<RunRecord> runs;
    try {
        runs = listRuns(m_document.folder(), {});
    } catch (const Error& error) {
        m_banner->showError(engineText(error));
    }
    auto* dialog =
        new ModelDialog(recommendationInputsOf(&m_document.dataset()), runs,
                        toQString(m_settings->settings().value_or(Settings()).model), this);
    connect(dialog, &ModelDialog::chosen, this,
            [this](const QString& model) { m_settings->change({{"model", model.toStdString()}}); });
    dialog->open();
}

void TrainPage::startRun()
{
    if (const std::optional<Settings> settings = m_settings->settings())
        enqueue(*settings);
}

void TrainPage::trainMore(Settings settings)
{
    auto* question = new QInputDialog(this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setWindowTitle(tr("Train more"));
    const std::string unit = settings.steps ? "steps" : "epochs";
    question->setLabelText(tr("A new run starts from this one's weights and settings, with the "
                              "labels as they are now.") +
                           '\n' + (settings.steps ? tr("Further steps:") : tr("Further epochs:")));
    question->setIntRange(1, 1'000'000);
    const int before = toQString(optionNamed(unit).get(settings)).toInt();
    question->setIntValue(before > 0 ? before : 20);
    question->setOkButtonText(m_control.isTraining() ? tr("Add to the queue") : tr("Start"));
    connect(question, &QInputDialog::intValueSelected, this,
            [this, unit, settings = std::move(settings)](int length) {
                try {
                    enqueue(withOverrides(settings, {{unit, std::to_string(length)}}));
                } catch (const Error& error) {
                    m_banner->showError(engineText(error));
                }
            });
    question->open();
}

void TrainPage::enqueue(const Settings& settings)
{
    m_banner->dismiss();
    if (m_document.isStored())
        m_control.enqueue(settings);
    else
        m_banner->showError(
            tr("Some labels are still being saved. Start the run again in a moment."));
}

void TrainPage::resumeRun()
{
    m_banner->dismiss();
    if (m_control.isPaused())
        m_control.setPaused(false);
    else if (m_run)
        m_control.resume(*m_run);
}

void TrainPage::receive(const Event& event)
{
    m_view->addEvent(event);
    const auto* pause = std::get_if<PauseEvent>(&event);
    if (std::holds_alternative<PreviewEvent>(event))
        m_predictions->setItems(previewItemsOf(m_view->history(), m_document.dataset()));
    else if (std::holds_alternative<ValidationEvent>(event) ||
             std::holds_alternative<CheckpointEvent>(event))
        emit m_document.runsChanged();
    else if (std::holds_alternative<AdjustEvent>(event))
        m_settings->change(sizeAdjustmentsOf(m_control.run()));
    else if (const auto* notice = std::get_if<NoticeEvent>(&event))
        m_banner->showNotice(engineText(notice->message));
    else if (const auto* lost = std::get_if<LostImageEvent>(&event))
        m_banner->showNotice(engineText(lost->message));
    else if (pause && !m_control.isPaused())
        m_banner->showError(engineText(pause->message));
    else if (const auto* recovery = std::get_if<RecoveryEvent>(&event))
        m_banner->showNotice(tr("At step %L1: %2; %3.")
                                 .arg(recovery->step)
                                 .arg(engineText(recovery->cause), engineText(recovery->action)));
    else if (const auto* skip = std::get_if<SkipEvent>(&event))
        m_banner->showError(
            tr("Skipped step %L1, as %2.").arg(skip->step).arg(engineText(skip->cause)));
    else if (const auto* end = std::get_if<EndEvent>(&event); end && !end->message.empty())
        end->status == RunStatus::Failed ? m_banner->showError(engineText(end->message))
                                         : m_banner->showNotice(engineText(end->message));
}

void TrainPage::showFailure(const QString& message, Error::Kind kind)
{
    m_banner->showError(message);
    if (kind != Error::Kind::Offline)
        return;
    m_banner->offer(tr("Choose a weights file…"),
                    [this] { m_settings->form().chooseWeightsFile(); });
    m_banner->offer(tr("Train fcos-nano instead"), [this] {
        m_settings->change({{"model", "fcos-nano"}, {"weights", "auto"}});
        startRun();
    });
}

void TrainPage::offerTasks()
{
    const Dataset& dataset = m_document.dataset();
    for (const std::string_view name : std::span(taskNames).subspan(1))
        m_settings->form().offerChoice("task", QString::fromUtf8(name),
                                       Task::of(taskNamed(name).value()).isAllowedBy(dataset));
    const TaskKind before = std::exchange(m_richestTask, richestTaskOf(dataset));
    if (const std::optional<Settings> settings = m_settings->settings();
        settings && !m_run && settings->task == before && !findAlias(settings->model) &&
        (settings->model == "auto" || settings->entry().offers(m_richestTask)))
        m_settings->change({{"task", nameOf(m_richestTask)}});
}

void TrainPage::updatePlan()
{
    if (!isVisible() || !m_document.isOpen())
        return;
    offerTasks();
    m_resplit->setVisible(!m_document.dataset().hasObjects(Split::Train) &&
                          m_document.dataset().hasObjects(Split::Val));
    const std::optional<Settings> settings = m_settings->settings();
    if (settings)
        m_samples->setSettings(*settings);
    if (m_control.isLive()) {
        const std::vector<StepEvent>& steps = m_view->history().steps;
        m_plan->ask(std::bind_front(previewLiveRun, m_control.run(),
                                    steps.empty() ? 0 : steps.back().memory),
                    true);
    } else if (m_control.isTraining()) {
        m_plan->suspend();
        return;
    } else if (settings) {
        m_plan->ask(
            [session = m_document.predictions(), project = m_document.folder(),
             settings](const Monitor& monitor) {
                session->release(); // As it will when the run starts, so its memory counts as free.
                return previewNewRun(project, *settings, monitor);
            },
            false);
    } else {
        m_plan->showProblem(tr("Correct the setting that is marked on the left."));
    }
    m_plan->setEnabled(true);
}

void TrainPage::refresh()
{
    const bool training = m_control.isTraining();
    if (std::exchange(m_wasTraining, training) != training)
        m_plan->startAfresh();
    // A run that could not start leaves no folder, and neither does a deleted one.
    if (std::error_code ignored; m_run && !training && !fs::exists(*m_run, ignored)) {
        showRun(std::nullopt);
        return;
    }
    const std::optional<EndEvent>& end = m_view->history().end;
    m_start->setText(training ? tr("Add to the &queue") : tr("&Start a new run"));
    m_start->setEnabled(m_settings->settings().has_value());
    m_pause->setEnabled(m_control.isLive() && !m_control.isPaused());
    m_resume->setEnabled(m_control.isPaused() || (!training && m_run && !wasPruned(*m_run) &&
                                                  (!end || end->status != RunStatus::Finished)));
    m_stop->setEnabled(training && !m_control.isStopping());
    m_view->setHeading(heading());

    m_queue->clear();
    for (const Settings& queued : m_control.queue())
        m_queue->addItem(
            tr("Queued: %1, %2 px").arg(toQString(queued.model)).arg(queued.view().side()));
    m_queue->setVisible(m_queue->count() > 0);
    m_startQueue->setVisible(m_queue->count() > 0 && !training);
    m_planTimer.start();
}

QString TrainPage::heading() const
{
    if (!m_run)
        return tr("No run yet. Check the settings and start one.");
    const QString name = pathToQString(m_run->filename());
    if (m_control.isTraining())
        return (m_control.isStopping() ? tr("%1 is saving and stopping…")
                : m_control.isPaused() ? tr("%1 is paused")
                                       : tr("%1 is training"))
            .arg(name);
    const std::optional<EndEvent>& end = m_view->history().end;
    if (!end && m_isTrainedElsewhere)
        return tr("%1 was being trained by another program").arg(name);
    if ((!end || end->status == RunStatus::Stopped) && wasPruned(*m_run))
        return tr("%1 did not finish, and has only its best weights left").arg(name);
    if (!end)
        return tr("%1 did not finish. Resume it to continue.").arg(name);
    if (end->status == RunStatus::Stopped)
        return tr("%1 is stopped. Resume it to continue.").arg(name);
    return (end->status == RunStatus::Finished ? tr("%1 is finished") : tr("%1 failed")).arg(name);
}

} // namespace headroom::ui

#include "moc_train_page.cpp"

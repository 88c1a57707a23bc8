#include "ui/train/train_page.h"

#include "engine/core/qt_strings.h"
#include "ui/train/run_view.h"
#include "ui/train/settings_form.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/theme.h"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

namespace headroom::ui {

TrainPage::TrainPage(QWidget* parent)
    : QWidget(parent),
      m_banner(new Banner),
      m_form(new SettingsForm),
      m_view(new RunView),
      m_start(new QPushButton(tr("&Start a new run"))),
      m_stop(new QPushButton(tr("St&op"))),
      m_resume(new QPushButton(tr("&Resume")))
{
    auto* row = new QHBoxLayout;
    row->setSpacing(18);
    row->addWidget(makeControls());
    row->addWidget(m_view, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_banner);
    column->addLayout(row, 1);

    connect(m_start, &QPushButton::clicked, this, &TrainPage::startRun);
    connect(m_stop, &QPushButton::clicked, this, &TrainPage::stopRun);
    connect(m_resume, &QPushButton::clicked, this, &TrainPage::resumeRun);
    connect(m_form, &SettingsForm::changed, this, &TrainPage::refresh);
    connect(&m_task, &BackgroundTask::runningChanged, this, &TrainPage::refresh);
    connect(&m_task, &BackgroundTask::runningChanged, this, &TrainPage::trainingChanged);
    connect(&m_task, &BackgroundTask::progressed, m_view, &RunView::showActivity);
    connect(&m_task, &BackgroundTask::noticed, m_banner, &Banner::showNotice);
    connect(&m_task, &BackgroundTask::failed, this, &TrainPage::showFailure);
    refresh();
}

QWidget* TrainPage::makeControls()
{
    auto* scroller = new QScrollArea;
    scroller->setWidget(m_form);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    m_start->setObjectName("start");
    m_stop->setObjectName("stop");
    m_resume->setObjectName("resume");
    m_start->setDefault(true);
    m_start->setMinimumHeight(2 * fontMetrics().height());

    auto* controls = new QWidget;
    controls->setFixedWidth(44 * fontMetrics().horizontalAdvance('0'));
    auto* grid = new QGridLayout(controls);
    grid->setContentsMargins({});
    grid->addWidget(headingLabel(tr("Settings"), 1.2), 0, 0, 1, 2);
    grid->addWidget(scroller, 1, 0, 1, 2);
    grid->addWidget(m_start, 2, 0, 1, 2);
    grid->addWidget(m_stop, 3, 0);
    grid->addWidget(m_resume, 3, 1);
    return controls;
}

void TrainPage::setProject(const Path& project, const TrainingOverview& overview)
{
    const std::optional<RunRecord>& latest = overview.latestRun;
    m_project = project;
    m_run = latest ? std::optional(latest->folder) : std::nullopt;
    m_banner->dismiss();
    m_form->setSettings(overview.settings);
    m_view->setHistory(latest ? latest->history : History());
    refresh();
}

void TrainPage::startRun()
{
    const std::optional<Settings> settings = m_form->settings();
    if (!settings || isTraining())
        return;
    m_run = nextRunFolder(m_project);
    m_view->setHistory({});
    launch([project = m_project, run = *m_run, settings = *settings](const Monitor& monitor,
                                                                     const EventSink& sink) {
        trainRun(project, run, settings, monitor, sink);
    });
}

void TrainPage::resumeRun()
{
    if (m_run)
        launch([run = *m_run](const Monitor& monitor, const EventSink& sink) {
            headroom::resumeRun(run, {}, monitor, sink);
        });
}

void TrainPage::stopRun()
{
    m_stopping = true;
    m_task.requestStop();
    refresh();
}

void TrainPage::launch(const Launch& command)
{
    m_banner->dismiss();
    m_stopping = false;
    m_task.start([this, command](const Monitor& monitor) {
        command(monitor, [this](const Event& event) {
            QMetaObject::invokeMethod(this, [this, event] { receive(event); });
        });
    });
}

void TrainPage::receive(const Event& event)
{
    m_view->addEvent(event);
    if (std::holds_alternative<WorkerEvent>(event) || std::holds_alternative<StartEvent>(event)) {
        refresh();
    } else if (const auto* skip = std::get_if<SkipEvent>(&event)) {
        m_banner->showError(
            tr("Skipped step %1, as %2.").arg(skip->step).arg(toQString(skip->cause)));
    } else if (const auto* end = std::get_if<EndEvent>(&event); end && !end->message.empty()) {
        if (end->status == RunStatus::Failed)
            m_banner->showError(toQString(end->message));
        else
            m_banner->showNotice(toQString(end->message));
    }
}

void TrainPage::showFailure(const QString& message, Error::Kind kind)
{
    m_banner->showError(message);
    if (kind != Error::Kind::Offline)
        return;
    m_banner->offer(tr("Choose a weights file…"), [this] { m_form->chooseWeightsFile(); });
    m_banner->offer(tr("Train fcos-nano instead"), [this] {
        m_form->setValue("model", "fcos-nano");
        m_form->setValue("weights", "auto");
        startRun();
    });
}

void TrainPage::refresh()
{
    // A run that could not start leaves no folder.
    if (std::error_code ignored; m_run && !isTraining() && !fs::exists(*m_run, ignored))
        m_run.reset();
    const std::optional<EndEvent>& end = m_view->history().end;
    const bool finished = end && end->status == RunStatus::Finished;
    m_form->setEnabled(!isTraining());
    m_start->setEnabled(!isTraining() && m_form->settings());
    m_stop->setEnabled(isTraining() && !m_stopping);
    m_resume->setEnabled(!isTraining() && m_run && !finished);
    m_view->setHeading(heading());
}

QString TrainPage::heading() const
{
    if (!m_run)
        return tr("No run yet. Check the settings and start one.");
    const QString name = pathToQString(m_run->filename());
    if (isTraining())
        return (m_stopping ? tr("%1 is saving and stopping…") : tr("%1 is training")).arg(name);
    const std::optional<EndEvent>& end = m_view->history().end;
    if (!end)
        return tr("%1 has not ended. Resume it to go on.").arg(name);
    if (end->status == RunStatus::Stopped)
        return tr("%1 is stopped. Resume it to go on.").arg(name);
    return (end->status == RunStatus::Finished ? tr("%1 is finished") : tr("%1 failed")).arg(name);
}

} // namespace headroom::ui

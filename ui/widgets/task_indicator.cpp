#include "ui/widgets/task_indicator.h"

#include "ui/widgets/background_task.h"
#include "ui/widgets/theme.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

namespace headroom::ui {

TaskIndicator::TaskIndicator(BackgroundTask& task, QWidget* parent) : QWidget(parent)
{
    QLabel* label = plainLabel();
    auto* bar = new QProgressBar;
    auto* cancel = new QPushButton(tr("Cancel"));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(label);
    row->addWidget(bar, 1);
    row->addWidget(cancel);

    connect(cancel, &QPushButton::clicked, &task, &BackgroundTask::requestStop);
    connect(cancel, &QPushButton::clicked, this, &TaskIndicator::cancelled);
    auto* delay = new QTimer(this);
    delay->setSingleShot(true);
    connect(delay, &QTimer::timeout, this, &QWidget::show);
    connect(&task, &BackgroundTask::runningChanged, this, [this, delay](bool running) {
        hide();
        running ? delay->start(250) : delay->stop();
    });
    connect(&task, &BackgroundTask::progressed, this,
            [label, bar](const QString& activity, int percent) {
                label->setText(activity);
                bar->setMaximum(percent < 0 ? 0 : 100);
                bar->setValue(percent);
            });
    hide();
}

} // namespace headroom::ui

#include "moc_task_indicator.cpp"

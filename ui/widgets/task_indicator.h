#pragma once

#include <QWidget>

namespace headroom::ui {

class BackgroundTask;

/// A task's activity, progress and cancel button, visible once it has run for a moment.
class TaskIndicator : public QWidget {
    Q_OBJECT

public:
    explicit TaskIndicator(BackgroundTask& task, QWidget* parent = nullptr);

signals:
    void cancelled();
};

} // namespace headroom::ui

#pragma once

#include <QWidget>

namespace headroom::ui {

class BackgroundTask;

/// A task's activity, progress and cancel button, visible while it runs.
class TaskIndicator : public QWidget {
    Q_OBJECT

public:
    explicit TaskIndicator(BackgroundTask& task, QWidget* parent = nullptr);
};

} // namespace headroom::ui

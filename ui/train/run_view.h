#pragma once

#include "engine/jobs/history.h"

#include <QWidget>

class QLabel;
class QLayout;
class QProgressBar;

namespace headroom::ui {

class LiveChart;

/// A run's headline figures and its charts of loss, memory and AP.
class RunView : public QWidget {
    Q_OBJECT

public:
    explicit RunView(QWidget* parent = nullptr);

    const History& history() const { return m_history; }
    void setHistory(History history);
    void addEvent(const Event& event);

    void setHeading(const QString& heading);
    /// For what comes before the first step, such as a download.
    void showActivity(const QString& activity, int percent);

private:
    QLayout* makeFigures();
    void redraw();
    void plot(const StepEvent& step);
    void plot(const ValidationEvent& validation);
    void updateFigures();

    History m_history;
    QLabel* m_heading;
    QProgressBar* m_progress;
    QLabel* m_step = nullptr;
    QLabel* m_loss = nullptr;
    QLabel* m_best = nullptr;
    QLabel* m_memory = nullptr;
    QLabel* m_timeLeft = nullptr;
    LiveChart* m_lossChart;
    LiveChart* m_memoryChart;
    LiveChart* m_scoreChart;
};

} // namespace headroom::ui

#pragma once

#include "engine/jobs/history.h"

#include <QWidget>

class QLabel;
class QProgressBar;

namespace headroom::ui {

class Chart;

/// A run's headline figures and its charts of loss, AP, memory and learning rate.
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
    void redraw();
    void plot(const StepEvent& step);
    void plot(const ValidationEvent& validation);
    void plot(const History::Mark& mark);
    void updateFigures();

    History m_history;
    QLabel* m_heading;
    QLabel* m_figures;
    QProgressBar* m_progress;
    Chart* m_lossChart;
    Chart* m_scoreChart;
    Chart* m_memoryChart;
    Chart* m_rateChart;
};

} // namespace headroom::ui

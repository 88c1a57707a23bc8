#pragma once

#include <QMap>
#include <QWidget>

class QCPGraph;
class QCustomPlot;

namespace headroom::ui {

/// A line chart over a run's steps that grows as values arrive. Redraws are merged.
class LiveChart : public QWidget {
    Q_OBJECT

public:
    enum class Marks { None, Dots };

    LiveChart(const QString& title, Marks marks, QWidget* parent = nullptr);

    /// Removes all values and spans the axis over a run of that length.
    void reset(qint64 totalSteps);
    /// A series appears with its first value.
    void append(const QString& series, qint64 step, double value);
    int valueCount(const QString& series) const;

protected:
    void changeEvent(QEvent* event) override;

private:
    QCPGraph* addSeries(const QString& name);
    void applyPalette();

    QCustomPlot* m_plot;
    Marks m_marks;
    QMap<QString, QCPGraph*> m_series;
    double m_highest = 0;
};

} // namespace headroom::ui

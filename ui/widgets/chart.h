#pragma once

#include "ui/widgets/series.h"

#include <QTimer>
#include <QWidget>

class QCustomPlot;
class QLabel;

namespace headroom::ui {

/// A line chart that grows as values arrive. The wheel zooms, dragging pans, a double click shows
/// all, hovering gives the values, and its menu has the rest.
class Chart : public QWidget {
    Q_OBJECT

public:
    /// The names label the axes, and `xName` heads the first column of an export, and the hover
    /// text.
    Chart(const QString& title, QString xName, const QString& yName, QWidget* parent = nullptr);

    void setTitle(const QString& title);
    /// Removes all values and marks, and spans the axis from 0 to `xEnd`.
    void reset(double xEnd);
    /// A series appears with its first value.
    void append(const QString& series, double x, double y,
                Series::Style style = Series::Style::Line, const QColor& colour = {});
    /// A vertical line, whose text shows on hovering.
    void addMark(double x, const QString& text);

    qsizetype valueCount(const QString& series) const;
    qsizetype markCount() const { return m_marks.size(); }
    QString toCsv() const;
    /// Draws now what would be drawn shortly.
    void redraw();

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeMenuButton();
    void arrangePlot();
    void applyPalette();
    void scheduleRedraw();
    void drawSeries();
    void drawMarks();
    void showAll();
    void showValuesAt(QPoint position);
    void save();

    QCustomPlot* m_plot;
    QLabel* m_title;
    QLabel* m_legend;
    QAction* m_smooth = nullptr;
    QAction* m_logarithmic = nullptr;
    QString m_xName;
    double m_xEnd = 1;
    std::vector<Series> m_series;
    QList<std::pair<double, QString>> m_marks;
    QTimer m_redrawTimer;
};

} // namespace headroom::ui

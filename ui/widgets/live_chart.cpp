#include "ui/widgets/live_chart.h"

#include "ui/widgets/theme.h"

#include <QVBoxLayout>

#include <qcustomplot.h>

namespace headroom::ui {

LiveChart::LiveChart(const QString& title, Marks marks, QWidget* parent)
    : QWidget(parent), m_plot(new QCustomPlot), m_marks(marks)
{
    setAccessibleName(title);
    m_plot->setMinimumSize(220, 150);
    m_plot->xAxis->setLabel(tr("Step"));
    m_plot->legend->setBorderPen(Qt::NoPen);
    m_plot->legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    // Above the plot, where it covers no curve.
    auto* legendRow = new QCPLayoutGrid;
    m_plot->plotLayout()->insertRow(0);
    m_plot->plotLayout()->addElement(0, 0, legendRow);
    legendRow->addElement(0, 0, new QCPLayoutElement(m_plot));
    legendRow->addElement(0, 1, m_plot->legend);
    legendRow->setColumnStretchFactor(1, 0.001);
    m_plot->plotLayout()->setRowStretchFactor(0, 0.001);
    m_plot->plotLayout()->setRowSpacing(0);
    m_plot->axisRect()->setMinimumMargins({15, 6, 20, 0});

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(headingLabel(title, 1));
    column->addWidget(m_plot, 1);
    applyPalette();
    reset(100);
}

void LiveChart::reset(qint64 totalSteps)
{
    m_plot->clearGraphs();
    m_series.clear();
    m_highest = 0;
    m_plot->legend->setVisible(false);
    m_plot->xAxis->setRange(0, static_cast<double>(totalSteps));
    m_plot->yAxis->setRange(0, 1);
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void LiveChart::append(const QString& series, qint64 step, double value)
{
    QCPGraph* graph = m_series.contains(series) ? m_series[series] : addSeries(series);
    graph->addData(static_cast<double>(step), value);
    if (value > m_highest) {
        m_highest = value;
        m_plot->yAxis->setRange(0, 1.1 * value);
    }
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

int LiveChart::valueCount(const QString& series) const
{
    return m_series.contains(series) ? m_series[series]->dataCount() : 0;
}

void LiveChart::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        applyPalette();
    QWidget::changeEvent(event);
}

QCPGraph* LiveChart::addSeries(const QString& name)
{
    const auto index = static_cast<int>(m_series.size());
    QCPGraph* graph = m_plot->addGraph();
    graph->setName(name);
    graph->setPen(QPen(index == 0 ? accentColour() : colourOfClass(2 * (index - 1)), 0));
    if (m_marks == Marks::Dots)
        graph->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, 5));
    m_plot->legend->setVisible(true);
    return m_series[name] = graph;
}

void LiveChart::applyPalette()
{
    const QColor text = palette().color(QPalette::Text);
    const auto faded = [&text](int alpha) {
        return QColor(text.red(), text.green(), text.blue(), alpha);
    };
    m_plot->setBackground(palette().base());
    m_plot->legend->setBrush(Qt::NoBrush);
    m_plot->legend->setTextColor(text);
    for (QCPAxis* axis : {m_plot->xAxis, m_plot->yAxis}) {
        axis->setBasePen(faded(90));
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
        axis->setTickLabelColor(faded(190));
        axis->setLabelColor(faded(190));
        axis->grid()->setPen(faded(22));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

} // namespace headroom::ui

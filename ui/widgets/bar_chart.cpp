#include "ui/widgets/bar_chart.h"

#include <QPainter>

namespace headroom::ui {

void BarChart::setBars(QList<Bar> bars, std::optional<double> full)
{
    m_bars = std::move(bars);
    m_full = full.value_or(1e-9);
    QStringList spoken;
    for (const Bar& bar : std::as_const(m_bars)) {
        m_full = std::max(m_full, bar.value);
        spoken << bar.label + ' ' + bar.figure;
    }
    setAccessibleDescription(spoken.join(", "));
    updateGeometry();
    update();
}

void BarChart::paintEvent(QPaintEvent* /*event*/)
{
    int labelWidth = 0;
    int figureWidth = 0;
    for (const Bar& bar : std::as_const(m_bars)) {
        labelWidth = std::max(
            labelWidth, std::min(fontMetrics().horizontalAdvance(bar.label) + 2, width() * 2 / 5));
        figureWidth = std::max(figureWidth, fontMetrics().horizontalAdvance(bar.figure));
    }
    QPainter painter(this);
    QRectF line(0, 0, width(), lineHeight());
    for (const Bar& bar : std::as_const(m_bars)) {
        painter.drawText(line, Qt::AlignVCenter,
                         fontMetrics().elidedText(bar.label, Qt::ElideRight, labelWidth));
        painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight, bar.figure);
        QRectF track = line.adjusted(labelWidth + 8, 4, -figureWidth - 8, -4);
        painter.fillRect(track, QColor(128, 128, 128, 30));
        track.setWidth(track.width() * std::max(bar.value, 0.0) / m_full);
        painter.fillRect(track, bar.colour);
        line.translate(0, lineHeight());
    }
}

} // namespace headroom::ui

#include "moc_bar_chart.cpp"

#include "ui/train/memory_bar.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/theme.h"

#include <QPainter>

namespace headroom::ui {

void MemoryBar::setForecast(const MemoryParts& parts, Bytes budget)
{
    m_parts = {{tr("runtime"), parts.runtime},
               {tr("model"), parts.weights + parts.gradients},
               {tr("optimiser"), parts.optimiser},
               {tr("activations"), parts.activations},
               {tr("workspace"), parts.loss + parts.workspace},
               {tr("images"), parts.loader}};
    m_peak = parts.total();
    m_budget = budget;
    QStringList lines;
    for (const auto& [name, bytes] : std::as_const(m_parts))
        lines << name + ' ' + toQString(formatBytes(bytes));
    setToolTip(lines.join('\n'));
    setAccessibleName(lines.join(", "));
    update();
}

void MemoryBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const int line = fontMetrics().height();
    const QRectF track(0, 0, width(), line);
    painter.fillRect(track, QColor(128, 128, 128, 45));
    if (m_peak == 0)
        return;

    // Against a budget many times the peak, the parts would be slivers.
    const Bytes shown = std::clamp(m_budget, m_peak, 4 * m_peak);
    const double scale = track.width() / static_cast<double>(shown);
    double left = 0;
    int keyLeft = 0;
    for (int index = 0; const auto& [name, bytes] : std::as_const(m_parts)) {
        const QColor colour = colourOfSeries(index++ + 5);
        const double length = static_cast<double>(bytes) * scale;
        painter.fillRect(
            QRectF(std::exchange(left, left + length), 0, std::max(length - 1, 0.0), line), colour);
        const QString text = name + ' ' + toQString(formatBytes(bytes));
        if (const int room = fontMetrics().horizontalAdvance(text) + 24;
            bytes >= mebibyte && keyLeft + room - 10 <= width()) {
            painter.fillRect(keyLeft, line + 5 + (line - 9) / 2, 9, 9, colour);
            painter.drawText(
                QRect(std::exchange(keyLeft, keyLeft + room) + 13, line + 5, room, line),
                Qt::AlignVCenter, text);
        }
    }

    const double limit = std::min(static_cast<double>(m_budget) * scale, track.right() - 1);
    if (m_budget < m_peak)
        painter.fillRect(QRectF(QPointF(limit, 0), track.bottomRight()),
                         QBrush(Qt::black, Qt::BDiagPattern));
    if (m_budget <= shown)
        painter.fillRect(QRectF(limit - 1, 0, 3, line + 3), palette().text());
    const QString caption = (m_budget > shown ? tr("budget %1 →") : tr("budget %1"))
                                .arg(toQString(formatBytes(m_budget)));
    if (left + fontMetrics().horizontalAdvance(caption) + 12 < track.right())
        painter.drawText(track.adjusted(0, 0, -6, 0), Qt::AlignRight | Qt::AlignVCenter, caption);
}

} // namespace headroom::ui

#include "moc_memory_bar.cpp"

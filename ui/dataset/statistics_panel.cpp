#include "ui/dataset/statistics_panel.h"

#include "ui/widgets/bar_chart.h"
#include "ui/widgets/controls.h"

#include <QLocale>

namespace headroom::ui {
namespace {

BarChart::Bar barOf(const QString& label, qsizetype count, const QColor& colour = colourOfSeries(0))
{
    return {label, static_cast<double>(count), QLocale().toString(count), colour};
}

} // namespace

StatisticsPanel::StatisticsPanel(Document& document, QWidget* parent)
    : QScrollArea(parent),
      m_document(document),
      m_splits(new BarChart),
      m_classes(new BarChart),
      m_sizes(new BarChart)
{
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setWidget(widgetWith(column({headingLabel(tr("Images"), 1),
                                 m_splits,
                                 headingLabel(tr("Boxes by class"), 1),
                                 m_classes,
                                 headingLabel(tr("Boxes by size"), 1),
                                 m_sizes,
                                 {}}),
                         8));
    connect(&document, &Document::opened, this, &StatisticsPanel::refresh);
    connect(&document, &Document::edited, this, &StatisticsPanel::refresh);
}

void StatisticsPanel::refresh()
{
    if (!isVisible())
        return;
    constexpr std::array sides{8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0};
    std::array<qsizetype, sides.size() + 1> sizes{};
    std::array<qsizetype, allSplits.size() + 1> images{};
    for (const Image& image : m_document.dataset().images) {
        ++images.at(static_cast<std::size_t>(image.labelled ? image.split : Split::None));
        for (const Annotation& annotation : image.annotations)
            ++sizes.at(static_cast<std::size_t>(
                std::ranges::upper_bound(sides, std::sqrt(annotation.shape.box.area())) -
                sides.begin()));
    }

    QList<BarChart::Bar> bars;
    for (const Split split : allSplits)
        bars << barOf(toQString(nameOf(split)), images.at(static_cast<std::size_t>(split)));
    m_splits->setBars(std::exchange(bars, {})
                      << barOf(tr("not labelled"), images.front(), Qt::gray));
    for (const ObjectClass& one : m_document.dataset().classes)
        bars << barOf(toQString(one.name), m_document.boxesOf(one.id), colourOf(one));
    m_classes->setBars(std::exchange(bars, {}));
    for (std::size_t bin = 0; bin < sides.size(); ++bin)
        bars << barOf(bin == 0 ? tr("under %1 px").arg(sides[0])
                               : tr("%1–%2 px").arg(sides[bin - 1]).arg(sides[bin]),
                      sizes[bin]);
    m_sizes->setBars(bars << barOf(tr("larger"), sizes.back()));
}

} // namespace headroom::ui

#include "moc_statistics_panel.cpp"

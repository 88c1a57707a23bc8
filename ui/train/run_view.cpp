#include "ui/train/run_view.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/controls.h"

#include <QProgressBar>

namespace headroom::ui {

RunView::RunView(QWidget* parent)
    : QWidget(parent),
      m_heading(shrinkable(headingLabel({}, 1.1))),
      m_figures(plainLabel()),
      m_progress(new QProgressBar),
      m_lossChart(new Chart(tr("Loss"), tr("step"), tr("loss"))),
      m_scoreChart(new Chart(tr("Validation"), tr("step"), tr("score"))),
      m_memoryChart(new Chart({}, tr("step"), tr("MiB"))),
      m_rateChart(new Chart(tr("Learning rate"), tr("step"), tr("rate")))
{
    m_progress->setTextVisible(false);
    m_progress->setFixedHeight(6);
    m_lossChart->setObjectName("lossChart");
    m_memoryChart->setObjectName("memoryChart");

    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(14);
    for (int place = 0; Chart* chart : {m_lossChart, m_scoreChart, m_memoryChart, m_rateChart}) {
        grid->addWidget(chart, place / 2, place % 2);
        grid->setRowStretch(place / 2, 1);
        ++place;
    }
    grid->setColumnStretch(0, 3);
    grid->setColumnStretch(1, 2);
    setLayout(column({row({{m_heading, 1}, m_figures}), m_progress, {grid, 1}}));
    layout()->setContentsMargins(8, 8, 8, 8);
    redraw();
}

void RunView::setHistory(History history)
{
    m_history = std::move(history);
    redraw();
}

void RunView::addEvent(const Event& event)
{
    const std::size_t validations = m_history.validations.size();
    const std::size_t marks = m_history.marks.size();
    const bool continues = !m_history.steps.empty();
    const std::pair extent(m_history.lastStep(), m_history.totalSteps);
    m_history.add(event);
    if (std::holds_alternative<StartEvent>(event) &&
        (!continues || extent != std::pair(m_history.lastStep(), m_history.totalSteps)))
        redraw();
    else if (const auto* step = std::get_if<StepEvent>(&event))
        plot(*step);
    else if (m_history.validations.size() > validations)
        plot(m_history.validations.back());
    else if (m_history.marks.size() > marks)
        plot(m_history.marks.back());
    updateFigures();
}

void RunView::setHeading(const QString& heading)
{
    m_heading->setText(heading);
}

void RunView::showActivity(const QString& activity, int percent)
{
    setHeading(activity);
    m_progress->setValue(std::max(percent, 0));
}

void RunView::redraw()
{
    m_memoryChart->setTitle(m_history.device.hasCards() ? tr("VRAM") : tr("RAM"));
    for (Chart* chart : {m_lossChart, m_scoreChart, m_memoryChart, m_rateChart})
        chart->reset(m_history.totalSteps > 0 ? static_cast<double>(m_history.totalSteps) : 100);
    const auto plotAll = [this](const auto& items) {
        for (const auto& item : items)
            plot(item);
    };
    plotAll(m_history.steps);
    plotAll(m_history.validations);
    plotAll(m_history.marks);
    updateFigures();
}

void RunView::plot(const StepEvent& step)
{
    using enum Series::Style;
    static const std::array names{tr("total"),     tr("rate"),   tr("used"),
                                  tr("predicted"), tr("budget"), tr("other programs")};
    const auto x = static_cast<double>(step.step);
    m_lossChart->append(names[0], x, step.loss, Noisy);
    for (const auto& [name, loss] : step.losses)
        m_lossChart->append(toQString(name), x, loss, Noisy);
    m_rateChart->append(names[1], x, step.learningRate);

    const std::array amounts{std::pair{step.memory, Line}, std::pair{step.predictedPeak, Dotted},
                             std::pair{step.budget, Dashed}, std::pair{step.foreign, Line}};
    for (std::size_t index = 0; index < amounts.size(); ++index) {
        // Many free gigabytes of RAM would flatten the other lines, and are no worry.
        if (const auto [bytes, style] = amounts[index]; bytes > 0 && bytes < 8 * step.memory)
            m_memoryChart->append(names[2 + index], x, static_cast<double>(bytes) / mebibyte, style,
                                  colourOfSeries(static_cast<int>(index)));
    }
}

void RunView::plot(const ValidationEvent& validation)
{
    for (const Metric& metric : validation.metrics) {
        if (metric.value != notMeasured)
            m_scoreChart->append(toQString(metric.title()), static_cast<double>(validation.step),
                                 metric.value, Series::Style::WithDots);
    }
}

void RunView::plot(const History::Mark& mark)
{
    for (Chart* chart : {m_lossChart, m_memoryChart, m_rateChart})
        chart->addMark(static_cast<double>(mark.step), toQString(mark.text));
}

void RunView::updateFigures()
{
    QStringList figures;
    m_progress->setValue(
        static_cast<int>(100 * m_history.lastStep() /
                         std::max({m_history.totalSteps, m_history.lastStep(), std::int64_t{1}})));
    if (!m_history.steps.empty())
        figures << tr("Step %L1 of %L2").arg(m_history.lastStep()).arg(m_history.totalSteps);
    if (const std::optional<ValidationEvent> best = m_history.best();
        best && best->metrics.primary() >= 0) {
        QStringList values;
        for (const Metric& metric : best->metrics)
            values << QString("%1 %L2").arg(toQString(metric.title())).arg(metric.value, 0, 'f', 3);
        figures << (best->rough ? tr("Rough %1") : tr("Best %1")).arg(values.join(", "));
    }
    if (!m_history.steps.empty() && !m_history.end)
        figures << tr("%1 left").arg(toQString(formatDuration(m_history.steps.back().secondsLeft)));
    m_figures->setText(figures.join("  ·  "));
}

} // namespace headroom::ui

#include "moc_run_view.cpp"

#include "ui/train/run_view.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/live_chart.h"
#include "ui/widgets/theme.h"

#include <QGridLayout>
#include <QLabel>
#include <QLocale>
#include <QProgressBar>

namespace headroom::ui {

RunView::RunView(QWidget* parent)
    : QWidget(parent),
      m_heading(headingLabel({}, 1.2)),
      m_progress(new QProgressBar),
      m_lossChart(new LiveChart(tr("Loss"), LiveChart::Marks::None)),
      m_memoryChart(new LiveChart(tr("Memory (MiB)"), LiveChart::Marks::None)),
      m_scoreChart(new LiveChart(tr("Validation"), LiveChart::Marks::Dots))
{
    m_heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_progress->setTextVisible(false);
    m_progress->setFixedHeight(8);
    m_lossChart->setObjectName("lossChart");
    m_memoryChart->setObjectName("memoryChart");

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(10);
    grid->addWidget(m_heading, 0, 0, 1, 2);
    grid->addWidget(m_progress, 1, 0, 1, 2);
    grid->addLayout(makeFigures(), 2, 0, 1, 2);
    grid->addWidget(m_lossChart, 3, 0, 1, 2);
    grid->addWidget(m_memoryChart, 4, 0);
    grid->addWidget(m_scoreChart, 4, 1);
    grid->setRowStretch(3, 1);
    grid->setRowStretch(4, 1);
    redraw();
}

QLayout* RunView::makeFigures()
{
    auto* figures = new QGridLayout;
    figures->setVerticalSpacing(0);
    auto add = [figures, column = 0](const QString& name) mutable {
        QLabel* value = headingLabel({}, 1.4);
        figures->addWidget(quietLabel(name), 0, column);
        figures->addWidget(value, 1, column);
        figures->setColumnStretch(column++, 1);
        return value;
    };
    m_step = add(tr("Step"));
    m_loss = add(tr("Loss"));
    m_best = add(tr("Best AP / AP50"));
    m_memory = add(tr("Memory"));
    m_timeLeft = add(tr("Time left"));
    return figures;
}

void RunView::setHistory(History history)
{
    m_history = std::move(history);
    redraw();
}

void RunView::addEvent(const Event& event)
{
    const std::size_t validations = m_history.validations.size();
    m_history.add(event);
    if (std::holds_alternative<StartEvent>(event))
        redraw();
    else if (const auto* step = std::get_if<StepEvent>(&event))
        plot(*step);
    else if (m_history.validations.size() > validations)
        plot(m_history.validations.back());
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
    for (LiveChart* chart : {m_lossChart, m_memoryChart, m_scoreChart})
        chart->reset(m_history.totalSteps > 0 ? m_history.totalSteps : 100);
    for (const StepEvent& step : m_history.steps)
        plot(step);
    for (const ValidationEvent& validation : m_history.validations)
        plot(validation);
    updateFigures();
}

void RunView::plot(const StepEvent& step)
{
    m_lossChart->append(tr("total"), step.step, step.loss);
    for (const auto& [name, loss] : step.losses)
        m_lossChart->append(toQString(name), step.step, loss);
    m_memoryChart->append(tr("used"), step.step, static_cast<double>(step.memory) / mebibyte);
    // A budget that is far above the use would flatten its curve, and is no worry.
    if (step.budget > 0 && step.budget < 4 * step.memory)
        m_memoryChart->append(tr("budget"), step.step, static_cast<double>(step.budget) / mebibyte);
}

void RunView::plot(const ValidationEvent& validation)
{
    m_scoreChart->append(tr("AP"), validation.step, validation.ap);
    m_scoreChart->append(tr("AP50"), validation.step, validation.ap50);
}

void RunView::updateFigures()
{
    for (QLabel* figure : {m_step, m_loss, m_best, m_memory, m_timeLeft})
        figure->setText("–");
    m_progress->setValue(0);
    if (m_history.steps.empty())
        return;

    const StepEvent& last = m_history.steps.back();
    m_progress->setValue(
        static_cast<int>(100 * last.step / std::max(m_history.totalSteps, last.step)));
    m_step->setText(tr("%L1 of %L2").arg(last.step).arg(m_history.totalSteps));
    m_loss->setText(locale().toString(last.loss, 'f', 3));
    m_memory->setText(toQString(formatBytes(last.memory)));
    if (!m_history.end)
        m_timeLeft->setText(toQString(formatDuration(last.secondsLeft)));
    if (const std::optional<ValidationEvent> best = m_history.best(); best && best->ap >= 0)
        m_best->setText(tr("%L1 / %L2").arg(best->ap, 0, 'f', 3).arg(best->ap50, 0, 'f', 3));
}

} // namespace headroom::ui

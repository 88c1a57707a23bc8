#include "ui/train/run_table.h"

#include "engine/commands/review/compare.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"

#include <QHeaderView>
#include <QMessageBox>
#include <QTreeWidget>

namespace headroom::ui {
namespace {

QTreeWidget* makeTable(const char* name, const QString& spoken)
{
    auto* table = new QTreeWidget;
    table->setObjectName(name);
    table->setAccessibleName(spoken);
    table->setRootIsDecorated(false);
    table->setTextElideMode(Qt::ElideLeft);
    table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->header()->setMinimumSectionSize(digitsWidth(9));
    table->header()->setMaximumSectionSize(digitsWidth(24));
    return table;
}

QString nameOf(const RunRecord& run)
{
    return pathToQString(run.folder.filename());
}

} // namespace

RunTable::RunTable(Document& document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_table(makeTable("runs", tr("Runs"))),
      m_differences(makeTable("differences", tr("Settings that differ"))),
      m_scores(new Chart(tr("Validation"), tr("step"), tr("score"))),
      m_losses(new Chart(tr("Loss"), tr("step"), tr("loss"))),
      m_total(shrinkable(quietLabel())),
      m_answer(std::bind_front(&RunTable::list, this), std::bind_front(&QLabel::setText, m_total))
{
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_differences->setSelectionMode(QAbstractItemView::NoSelection);
    setLayout(column({makeButtons(),
                      {row({{m_table, 3}, {m_differences, 2}}), 1},
                      {row({{m_losses, 1}, {m_scores, 1}}), 1}}));
    layout()->setContentsMargins(8, 8, 8, 8);

    connect(m_table, &QTreeWidget::itemSelectionChanged, this, &RunTable::compare);
    connect(m_table, &QTreeWidget::activated, m_forOne.first(), &QPushButton::click);
    connect(&document, &Document::opened, this, &RunTable::reload);
    connect(&document, &Document::runsChanged, this, &RunTable::reload);
    list({});
    compare();
}

QLayout* RunTable::makeButtons()
{
    m_forOne << button("showRun", tr("Show"), this, [this] {
        emit showWanted(*selection().front());
    }) << button("trainMore", tr("Train more"), this, [this] {
        const RunRecord& run = *selection().front();
        Settings settings = run.settings;
        settings.weights = run.weights ? toUtf8(*run.weights) : settings.weights;
        emit trainMoreRequested(settings);
    });
    m_forOne.last()->setToolTip(tr(
        "Start a new run from this one's weights and settings, with the labels as they are now"));
    m_forAny << button("prune", tr("Free space…"), this, [this] {
        prune(Pruning::KeepBest, tr("Delete the last checkpoint of the selected runs? They keep "
                                    "their best weights, but can no longer be resumed."));
    }) << button("deleteRuns", tr("Delete…"), this, [this] {
        prune(Pruning::Everything,
              tr("Delete the selected runs, with their weights? This cannot be undone."));
    });
    return row({{m_total, 1}, m_forOne[0], m_forOne[1], m_forAny[0], m_forAny[1]});
}

void RunTable::reload()
{
    if (isVisible())
        m_answer.ask(std::bind_front(listRuns, m_document.folder()));
}

void RunTable::list(std::vector<RunRecord> runs)
{
    QStringList selected;
    for (const RunRecord* run : selection())
        selected << nameOf(*run);
    m_table->clear();
    m_runs = std::move(runs);
    std::ranges::reverse(m_runs);

    const bool anyOfPixels =
        std::ranges::count(m_runs, TaskKind::Semantic,
                           [](const RunRecord& run) { return run.settings.task; }) > 0;
    m_table->setHeaderLabels({tr("Run"), tr("Status"), tr("Model"), tr("Steps"),
                              anyOfPixels ? tr("AP or mIoU") : tr("AP"),
                              anyOfPixels ? tr("AP50 or accuracy") : tr("AP50"), tr("Disk")});

    Bytes total = 0;
    for (const RunRecord& run : m_runs) {
        const std::optional<ValidationEvent> best = run.history.best();
        const auto figure = [&](std::size_t metric) {
            return best && best->metrics.primary() >= 0
                       ? locale().toString(best->metrics.at(metric).value, 'f', 3)
                       : QString("–");
        };
        auto* item = new QTreeWidgetItem(
            m_table, {nameOf(run), toQString(run.status()), toQString(run.settings.model),
                      locale().toString(run.history.lastStep()), figure(0), figure(1),
                      toQString(formatBytes(run.bytes))});
        item->setSelected(selected.isEmpty() ? &run == m_runs.data()
                                             : selected.contains(nameOf(run)));
        total += run.bytes;
    }
    m_total->setText(
        m_runs.empty()
            ? tr("No runs yet. Start one on the left.")
            : tr("%1 on disk. Each score is on its own val images; Review compares fairly.")
                  .arg(toQString(formatBytes(total))));
}

std::vector<const RunRecord*> RunTable::selection() const
{
    std::vector<const RunRecord*> runs;
    for (QTreeWidgetItem* item : m_table->selectedItems())
        runs.push_back(&m_runs.at(static_cast<std::size_t>(m_table->indexOfTopLevelItem(item))));
    return runs;
}

void RunTable::compare()
{
    const std::vector<const RunRecord*> runs = selection();
    for (QPushButton* control : m_forOne + m_forAny)
        control->setEnabled(m_forOne.contains(control) ? runs.size() == 1 : !runs.empty());

    double steps = 1;
    for (const RunRecord* run : runs)
        steps = std::max(steps, static_cast<double>(run->history.lastStep()));
    m_scores->reset(steps);
    m_losses->reset(steps);
    for (int index = 0; const RunRecord* run : runs) {
        const QColor colour = colourOfSeries(index++);
        const QString name = nameOf(*run);
        for (const StepEvent& step : run->history.steps)
            m_losses->append(name, static_cast<double>(step.step), step.loss, Series::Style::Noisy,
                             colour);
        for (const ValidationEvent& validation : run->history.validations)
            m_scores->append(name, static_cast<double>(validation.step),
                             std::max(validation.metrics.primary(), 0.0), Series::Style::WithDots,
                             colour);
    }
    showDifferences(runs);
}

void RunTable::showDifferences(const std::vector<const RunRecord*>& runs)
{
    QStringList names{tr("Setting")};
    std::vector<Settings> compared;
    for (const RunRecord* run : runs) {
        names << nameOf(*run);
        compared.push_back(run->settings);
    }
    if (runs.size() == 1) {
        names << tr("default");
        compared.emplace_back();
    }
    m_differences->clear();
    m_differences->setColumnCount(static_cast<int>(names.size()));
    m_differences->setHeaderLabels(names);
    for (const auto& [label, values] : differingSettings(compared)) {
        QStringList cells{toQString(label)};
        for (const std::string& value : values)
            cells << toQString(value);
        m_differences->addTopLevelItem(new QTreeWidgetItem(cells));
    }
}

void RunTable::prune(Pruning pruning, const QString& question)
{
    std::vector<Path> folders;
    for (const RunRecord* run : selection())
        folders.push_back(run->folder);
    if (QMessageBox::question(this, tr("Runs"), question, QMessageBox::Yes | QMessageBox::No,
                              QMessageBox::No) != QMessageBox::Yes)
        return;
    try {
        for (const Path& folder : folders)
            pruneRun(folder, pruning);
    } catch (const std::exception& exception) {
        emit m_document.problem(engineText(exception));
    }
    emit m_document.runsChanged();
}

} // namespace headroom::ui

#include "moc_run_table.cpp"

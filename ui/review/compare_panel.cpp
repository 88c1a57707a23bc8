#include "ui/review/compare_panel.h"

#include "engine/commands/runs/runs.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/task_indicator.h"

#include <QComboBox>
#include <QHeaderView>
#include <QTreeWidget>

namespace headroom::ui {

ComparePanel::ComparePanel(Document& document, std::shared_ptr<Examiners> examiners,
                           QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_examiners(std::move(examiners)),
      m_other(new QComboBox),
      m_verdict(plainLabel()),
      m_differences(new QTreeWidget),
      m_answer(std::bind_front(&ComparePanel::present, this),
               std::bind_front(&ComparePanel::showHint, this))
{
    m_other->setObjectName("otherRun");
    m_other->setAccessibleName(tr("The run to compare with"));
    m_other->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_verdict->setObjectName("verdict");
    m_verdict->setWordWrap(true);
    m_differences->setObjectName("runDifferences");
    m_differences->setRootIsDecorated(false);
    m_differences->setSelectionMode(QAbstractItemView::NoSelection);
    m_differences->setTextElideMode(Qt::ElideMiddle);
    m_differences->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_differences->header()->setMaximumSectionSize(digitsWidth(28));
    QBoxLayout* details = row({{column({headingLabel(tr("What differs"), 1), m_differences}), 5}});
    for (std::size_t side = 0; side < m_galleries.size(); ++side) {
        m_headings.at(side) = shrinkable(headingLabel({}, 1));
        m_galleries.at(side) = new MistakeGallery(document);
        m_galleries.at(side)->setHint(tr("Nowhere."));
        details->addLayout(column({m_headings.at(side), m_galleries.at(side)}), 6);
    }
    m_details = widgetWith(details);
    auto* indicator = new TaskIndicator(m_answer.task());
    setLayout(column({row({plainLabel(tr("Against")), m_other, {m_verdict, 1}}),
                      indicator,
                      {m_details, 1000},
                      {}}));
    layout()->setContentsMargins(10, 10, 10, 10);

    connect(m_other, &QComboBox::activated, this, [this] { setSubject(m_run, m_split); });
    connect(indicator, &TaskIndicator::cancelled, this,
            [this] { showHint(tr("Cancelled. Choose a run to compare with.")); });
}

void ComparePanel::setSubject(const Path& run, Split split)
{
    m_run = run;
    m_split = split;
    m_isStale = true;
    compareIfStale();
}

void ComparePanel::compareIfStale()
{
    if (!isVisible() || !std::exchange(m_isStale, false))
        return;
    const QString chosen = m_other->currentText();
    m_other->clear();
    for (const Path& run : trainedRuns(m_document.folder())) {
        if (run != m_run)
            m_other->addItem(pathToQString(run.filename()), pathToQString(run));
    }
    m_other->setCurrentIndex(std::max(m_other->findText(chosen), 0));
    m_other->setEnabled(m_other->count() > 0);
    if (m_other->count() == 0) {
        m_answer.cancel();
        showHint(tr("There is no other run to compare this one with."));
        return;
    }
    m_answer.ask([examiners = m_examiners, run = m_run,
                  other = toPath(m_other->currentData().toString()), labels = m_document.dataset(),
                  split = m_split](const Monitor& monitor) {
        return examiners->use(monitor, [&](const Examiners::Getter& examinerOf) {
            RunExaminer& first = examinerOf(other);
            return compareRuns(first, examinerOf(run), labels, split, monitor);
        });
    });
}

void ComparePanel::showHint(const QString& hint)
{
    m_verdict->setText(hint);
    m_details->hide();
}

void ComparePanel::present(RunComparison comparison)
{
    QString verdict = toQString(comparison.verdict());
    if (const std::size_t leftOut = comparison.sides[0].predictions.leftOut.size(); leftOut > 0)
        verdict +=
            ' ' + tr("Images that either run has learnt, or that are lost, are left out: %L1.")
                      .arg(leftOut);
    m_verdict->setText(verdict);
    const std::array names{toQString(comparison.sides[0].name),
                           toQString(comparison.sides[1].name)};
    m_differences->clear();
    m_differences->setHeaderLabels({QString(), names[0], names[1]});
    for (const std::vector<RunDifference>& differences :
         {comparison.inData, comparison.inSettings}) {
        for (const auto& [subject, values] : differences)
            m_differences->addTopLevelItem(new QTreeWidgetItem(
                {toQString(subject), toQString(values[0]), toQString(values[1])}));
    }
    for (std::size_t side = 0; RunComparison::Side& own : comparison.sides) {
        m_headings.at(side)->setText(
            tr("Only %2 is wrong (%L1)").arg(own.ownMistakes.size()).arg(names.at(side)));
        m_galleries.at(side++)->setMistakes(
            std::make_shared<const SplitPredictions>(std::move(own.predictions)),
            std::move(own.ownMistakes));
    }
    m_details->show();
}

} // namespace headroom::ui

#include "moc_compare_panel.cpp"

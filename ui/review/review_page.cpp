#include "ui/review/review_page.h"

#include "engine/commands/review/next_steps.h"
#include "engine/text/phrases.h"
#include "ui/document/run_picker.h"
#include "ui/review/class_table.h"
#include "ui/review/compare_panel.h"
#include "ui/review/confusion_table.h"
#include "ui/review/mistakes_panel.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"
#include "ui/widgets/task_indicator.h"

#include <QDoubleSpinBox>
#include <QStackedWidget>
#include <QTabWidget>

namespace headroom::ui {

namespace {

/// As AP counts it: at each recall, the best precision that can be had with at least that much.
std::vector<CurvePoint> envelopeOf(std::vector<CurvePoint> curve)
{
    curve.insert(curve.begin(), CurvePoint());
    for (std::size_t index = curve.size() - 1; index-- > 0;)
        curve[index].precision = std::max(curve[index].precision, curve[index + 1].precision);
    return curve;
}

} // namespace

ReviewPage::ReviewPage(Document& document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_run(new RunPicker(document)),
      m_split(new QComboBox),
      m_threshold(new QDoubleSpinBox),
      m_summary(shrinkable(headingLabel({}, 1.1))),
      m_caveats(quietLabel()),
      m_hint(hintLabel()),
      m_body(new QStackedWidget),
      m_nextSteps(plainLabel()),
      m_classScores(new ClassScoreTable(document)),
      m_curves(new Chart(tr("Precision and recall"), tr("recall"), tr("precision"))),
      m_confusion(new ConfusionTable),
      m_mistakes(new MistakesPanel(document)),
      m_compare(new ComparePanel(document, m_examiners)),
      m_answer(std::bind_front(&ReviewPage::present, this),
               std::bind_front(&ReviewPage::showHint, this))
{
    m_caveats->setObjectName("reviewCaveats");
    m_caveats->setWordWrap(true);
    m_body->addWidget(m_hint);
    m_body->addWidget(makeResults());
    auto* indicator = new TaskIndicator(m_answer.task());
    setLayout(column({makeHeader(), m_caveats, indicator, {m_body, 1}}));

    connect(indicator, &TaskIndicator::cancelled, this, [this] {
        m_asked.reset();
        showHint(tr("Cancelled. Choose a run or a split to review it."));
    });
    connect(m_run, &RunPicker::changed, this, &ReviewPage::examineIfStale);
    connect(m_split, &QComboBox::activated, this, &ReviewPage::examineIfStale);
    for (const MistakeGallery* gallery : findChildren<MistakeGallery*>())
        connect(gallery, &MistakeGallery::chosen, this, &ReviewPage::placeChosen);
    connect(m_classScores, &ClassScoreTable::interestChanged, this, &ReviewPage::drawCurves);
    const auto rescore = [this] {
        m_hasNewLabels = true;
        examineIfStale();
    };
    // Once they are stored, since the run's classes are matched to the stored ones.
    connect(&document, &Document::stored, this, rescore);
    connect(&document, &Document::opened, this, rescore);
    connect(m_threshold, &QDoubleSpinBox::valueChanged, this, [this, rescore](double threshold) {
        m_chosenThreshold = threshold;
        rescore();
    });
}

QLayout* ReviewPage::makeHeader()
{
    for (const Split split : {Split::Val, Split::Test, Split::Train})
        m_split->addItem(toQString(nameOf(split)), static_cast<int>(split));
    m_split->setAccessibleName(tr("Split"));
    m_threshold->setObjectName("threshold");
    m_threshold->setAccessibleName(tr("Threshold"));
    m_threshold->setRange(0, 0.99);
    m_threshold->setSingleStep(0.05);
    m_threshold->setKeyboardTracking(false);
    return row({{m_summary, 1}, plainLabel(tr("Threshold")), m_threshold, m_run, m_split});
}

QWidget* ReviewPage::makeResults()
{
    m_nextSteps->setObjectName("nextSteps");
    m_nextSteps->setWordWrap(true);
    QBoxLayout* tables = column({{m_classScores, 1},
                                 headingLabel(tr("What is labelled, and what it is taken for"), 1),
                                 {m_confusion, 1}});
    QBoxLayout* advice =
        column({headingLabel(tr("What would help most"), 1), m_nextSteps, {m_curves, 1000}, {}});
    QBoxLayout* scores = row({{tables, 1}, {advice, 1}});
    scores->setSpacing(14);

    auto* tabs = new QTabWidget;
    tabs->setObjectName("reviewTabs");
    tabs->addTab(widgetWith(scores, 10), tr("Scores"));
    tabs->addTab(m_mistakes, tr("Mistakes"));
    tabs->addTab(m_compare, tr("Compare runs"));
    connect(tabs, &QTabWidget::currentChanged, this, [tabs] { tabs->currentWidget()->setFocus(); });
    return tabs;
}

void ReviewPage::examineIfStale()
{
    if (!isVisible())
        return;
    const std::optional<Path> run = m_run->run();
    if (!run) {
        m_asked.reset();
        m_answer.cancel();
        showHint(tr("There is nothing to review yet. Train a run on the Train page."));
        return;
    }
    std::error_code none;
    const std::tuple wanted(*run, fs::last_write_time(*run / "best.safetensors", none),
                            m_split->currentData().toInt());
    const bool isAnother = std::exchange(m_asked, wanted) != wanted;
    if (!std::exchange(m_hasNewLabels, false) && !isAnother)
        return;
    if (isAnother) {
        m_chosenThreshold.reset();
        showHint(tr("Running the model on the %1 images…").arg(m_split->currentText()));
    }
    const auto split = static_cast<Split>(std::get<int>(wanted));
    m_answer.ask([examiners = m_examiners, run = *run, split, labels = m_document.dataset(),
                  threshold = m_chosenThreshold](const Monitor& monitor) {
        return examiners->use(monitor, [&](const Examiners::Getter& examinerOf) {
            RunExaminer& examiner = examinerOf(run);
            const auto predictions = std::make_shared<const SplitPredictions>(
                examiner.predictOn(examiner.withLearntMarked(labels), split, monitor));
            const Review review = predictions->review(threshold);
            return Result{predictions, review,
                          nextStepsFor(*predictions, review, TrainingEvidence::of(examiner)),
                          examiner.predictedImages()};
        });
    });
    m_compare->setSubject(*run, split);
}

void ReviewPage::showHint(const QString& hint)
{
    m_hint->setText(hint);
    m_body->setCurrentWidget(m_hint);
    m_summary->clear();
    m_caveats->hide();
    m_threshold->setEnabled(false);
}

void ReviewPage::present(Result result)
{
    m_review = std::move(result.review);
    m_predictedImages = result.predictedImages;
    presentSummary(*result.examination);
    const QSignalBlocker quiet(m_threshold);
    m_threshold->setValue(m_review.threshold);
    m_threshold->setEnabled(!m_review.scores.areOfPixels);
    m_nextSteps->setText(toQString(join(result.nextSteps, "\n")));
    m_classScores->setReview(m_review);
    drawCurves();
    m_confusion->setReview(m_review);
    m_mistakes->setMistakes(result.examination, m_review.mistakes);
    m_body->setCurrentIndex(1);
}

void ReviewPage::presentSummary(const SplitPredictions& predictions)
{
    const Review& review = m_review;
    const bool ofPixels = review.scores.areOfPixels;
    m_summary->setText(
        ofPixels ? toQString(review.scores.metrics.describe()).replace(", ", "  ·  ")
                 : tr("AP %L1  ·  AP50 %L2  ·  Suggested threshold %L3, for precision %L4 and "
                      "recall %L5")
                       .arg(std::max(review.scores.metrics.primary(), 0.0), 0, 'f', 3)
                       .arg(std::max(review.scores.metrics.valueOf("ap50"), 0.0), 0, 'f', 3)
                       .arg(review.suggested.threshold, 0, 'f', 2)
                       .arg(review.suggested.precision, 0, 'f', 2)
                       .arg(review.suggested.recall, 0, 'f', 2));
    QStringList caveats{toQString(review.scores.describeRoughness())};
    if (const std::vector<Problem>& leftOut = predictions.leftOut; !leftOut.empty())
        caveats
            << tr("Images left out: %L1, such as %2")
                   .arg(leftOut.size())
                   .arg(engineText(
                       badInput(leftOut.front().message, leftOut.front().file.filename()).what()));
    m_caveats->setText(caveats.join(' ').trimmed());
    m_caveats->setVisible(!m_caveats->text().isEmpty());
}

void ReviewPage::drawCurves()
{
    m_curves->setVisible(!m_review.scores.areOfPixels);
    m_curves->reset(1);
    for (const int label : m_classScores->labelsOfInterest()) {
        const std::string& name = m_review.scores.classes.at(static_cast<std::size_t>(label)).name;
        const QColor colour = m_document.colourNamed(name, label);
        for (const CurvePoint& point :
             envelopeOf(m_review.curves.at(static_cast<std::size_t>(label))))
            m_curves->append(toQString(name), point.recall, point.precision, Series::Style::Line,
                             colour);
    }
}

} // namespace headroom::ui

#include "moc_review_page.cpp"

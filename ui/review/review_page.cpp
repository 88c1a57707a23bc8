#include "ui/review/review_page.h"

#include "ui/document/run_picker.h"
#include "ui/review/confusion_table.h"
#include "ui/review/mistakes_panel.h"
#include "ui/review/try_model_panel.h"
#include "ui/widgets/bar_chart.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"
#include "ui/widgets/task_indicator.h"

#include <QDoubleSpinBox>
#include <QScrollArea>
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
      m_classHeading(headingLabel({}, 1)),
      m_classScores(new BarChart),
      m_curves(new Chart(tr("Precision-recall curve"), tr("recall"))),
      m_confusion(new ConfusionTable),
      m_mistakes(new MistakesPanel),
      m_tryPanel(new TryModelPanel(document.predictions())),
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
    connect(m_mistakes, &MistakesPanel::chosen, this, &ReviewPage::openPlace);
    connect(m_threshold, &QDoubleSpinBox::valueChanged, this, [this](double threshold) {
        m_answer.ask([examination = m_results, threshold](const Monitor&) {
            return Result{examination, examination->review(threshold)};
        });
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
    m_classScores->setObjectName("classScores");
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setWidgetResizable(true);
    scroller->setWidget(widgetWith(column({m_classScores, {}}), 6));
    QBoxLayout* tables = column({m_classHeading,
                                 {scroller, 2},
                                 headingLabel(tr("Labelled (rows) against predicted (columns)"), 1),
                                 {m_confusion, 3}});
    QBoxLayout* scores = row({{tables, 1}, {m_curves, 1}});
    scores->setSpacing(14);

    auto* tabs = new QTabWidget;
    tabs->setObjectName("reviewTabs");
    tabs->addTab(widgetWith(scores, 10), tr("Scores"));
    tabs->addTab(m_mistakes, tr("Mistakes"));
    tabs->addTab(m_tryPanel, tr("Try it"));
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
    if (std::exchange(m_asked, wanted) == wanted)
        return;
    showHint(tr("Running the model on the %1 images…").arg(m_split->currentText()));
    m_tryPanel->setRun(*run);
    m_answer.ask([run, split = static_cast<Split>(std::get<int>(wanted))](const Monitor& monitor) {
        const auto examination =
            std::make_shared<const SplitPredictions>(predictOnSplit(*run, split, monitor));
        return Result{examination, examination->review()};
    });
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
    const Review& review = result.review;
    m_results = result.examination;
    const bool ofPixels = review.scores.areOfPixels;
    m_classHeading->setText(ofPixels ? tr("IoU by class") : tr("AP by class"));
    m_curves->setVisible(!ofPixels);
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
    if (const std::vector<Problem>& leftOut = m_results->leftOut; !leftOut.empty())
        caveats
            << tr("Images left out: %L1, such as %2")
                   .arg(leftOut.size())
                   .arg(engineText(
                       badInput(leftOut.front().message, leftOut.front().file.filename()).what()));
    m_caveats->setText(caveats.join(' ').trimmed());
    m_caveats->setVisible(!m_caveats->text().isEmpty());
    const QSignalBlocker quiet(m_threshold);
    m_threshold->setValue(review.threshold);
    m_threshold->setEnabled(!ofPixels);
    presentScores(review);
    m_confusion->setReview(review);
    m_tryPanel->setThreshold(review.threshold);
    m_mistakes->setMistakes(m_results, std::move(result.review.mistakes));
    m_body->setCurrentIndex(1);
}

void ReviewPage::presentScores(const Review& review)
{
    QList<BarChart::Bar> bars;
    m_curves->reset(1);
    for (int label = 0; const ClassScores& scores : review.scores.classes) {
        const QString name = toQString(scores.name);
        const std::optional<ClassId> id = m_document.dataset().classNamed(scores.name);
        const QColor colour =
            id ? colourOf(m_document.dataset().classWithId(*id)) : colourOfLabel(label);
        bars << BarChart::Bar{name, scores.metrics.primary(),
                              scores.metrics.primary() == notMeasured
                                  ? tr("not labelled")
                                  : tr("%L1  (%2 %L3)")
                                        .arg(scores.metrics.primary(), 0, 'f', 2)
                                        .arg(toQString(scores.metrics.at(1).title()))
                                        .arg(std::max(scores.metrics.at(1).value, 0.0), 0, 'f', 2),
                              colour};
        for (const CurvePoint& point :
             envelopeOf(review.curves.at(static_cast<std::size_t>(label))))
            m_curves->append(name, point.recall, point.precision,
                             label < 7 ? Series::Style::Line : Series::Style::Dashed, colour);
        ++label;
    }
    m_classScores->setBars(bars, 1);
}

void ReviewPage::openPlace(const Path& file, const Box& box)
{
    const std::vector<Image>& images = m_document.dataset().images;
    if (const auto found = std::ranges::find(images, file, &Image::file); found != images.end())
        emit placeChosen(found->id, box);
    else
        emit m_document.problem(
            tr("%1 is no longer in the project.").arg(pathToQString(file.filename())));
}

} // namespace headroom::ui

#include "moc_review_page.cpp"

#pragma once

#include "ui/document/document.h"
#include "ui/review/examiners.h"

#include <QWidget>

class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QStackedWidget;

namespace headroom::ui {

class Chart;
class ClassScoreTable;
class ComparePanel;
class ConfusionTable;
class MistakesPanel;
class RunPicker;

/// How good a run is, and where it goes wrong, against the project's labels as they are now.
class ReviewPage : public QWidget {
    Q_OBJECT

public:
    explicit ReviewPage(Document& document, QWidget* parent = nullptr);

    /// Of what is on show.
    const Review& review() const { return m_review; }
    /// How many images the run on show has been run on since it was chosen.
    std::size_t predictedImages() const { return m_predictedImages; }

signals:
    void placeChosen(headroom::ImageId id, const headroom::Box& box);

protected:
    void showEvent(QShowEvent* /*event*/) override { examineIfStale(); }

private:
    struct Result {
        std::shared_ptr<const SplitPredictions> examination;
        Review review;
        std::vector<std::string> nextSteps;
        std::size_t predictedImages = 0;
    };

    QLayout* makeHeader();
    QWidget* makeResults();
    void examineIfStale();
    void showHint(const QString& hint);
    void present(Result result);
    void presentSummary(const SplitPredictions& predictions);
    void drawCurves();

    Document& m_document;
    /// The checkpoint, its time and the split that were last asked about.
    std::optional<std::tuple<Path, fs::file_time_type, int>> m_asked;
    bool m_hasNewLabels = false;
    std::optional<double> m_chosenThreshold;
    std::shared_ptr<Examiners> m_examiners = std::make_shared<Examiners>();
    Review m_review;
    std::size_t m_predictedImages = 0;
    RunPicker* m_run;
    QComboBox* m_split;
    QDoubleSpinBox* m_threshold;
    QLabel* m_summary;
    QLabel* m_caveats;
    QLabel* m_hint;
    QStackedWidget* m_body;
    QLabel* m_nextSteps;
    ClassScoreTable* m_classScores;
    Chart* m_curves;
    ConfusionTable* m_confusion;
    MistakesPanel* m_mistakes;
    ComparePanel* m_compare;
    LatestAnswer<Result> m_answer;
};

} // namespace headroom::ui

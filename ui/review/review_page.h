#pragma once

#include "engine/commands/prediction/evaluate.h"
#include "ui/document/document.h"

#include <QWidget>

class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QStackedWidget;

namespace headroom::ui {

class BarChart;
class Chart;
class ConfusionTable;
class MistakesPanel;
class RunPicker;
class TryModelPanel;

/// How good a run is, and where it goes wrong, on the labels that it was trained with.
class ReviewPage : public QWidget {
    Q_OBJECT

public:
    explicit ReviewPage(Document& document, QWidget* parent = nullptr);

signals:
    void placeChosen(headroom::ImageId id, const headroom::Box& box);

protected:
    void showEvent(QShowEvent* /*event*/) override { examineIfStale(); }

private:
    struct Result {
        std::shared_ptr<const SplitPredictions> examination;
        Review review;
    };

    QLayout* makeHeader();
    QWidget* makeResults();
    void examineIfStale();
    void showHint(const QString& hint);
    void present(Result result);
    void presentScores(const Review& review);
    void openPlace(const Path& file, const Box& box);

    Document& m_document;
    /// The checkpoint, its time and the split that were last asked about.
    std::optional<std::tuple<Path, fs::file_time_type, int>> m_asked;
    std::shared_ptr<const SplitPredictions> m_results;
    RunPicker* m_run;
    QComboBox* m_split;
    QDoubleSpinBox* m_threshold;
    QLabel* m_summary;
    QLabel* m_caveats;
    QLabel* m_hint;
    QStackedWidget* m_body;
    QLabel* m_classHeading;
    BarChart* m_classScores;
    Chart* m_curves;
    ConfusionTable* m_confusion;
    MistakesPanel* m_mistakes;
    TryModelPanel* m_tryPanel;
    LatestAnswer<Result> m_answer;
};

} // namespace headroom::ui

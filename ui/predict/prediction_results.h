#pragma once

#include "engine/commands/prediction/predict.h"
#include "engine/commands/prediction/result_files.h"
#include "engine/commands/prediction/result_log.h"
#include "ui/document/document.h"

#include <QTimer>

namespace headroom::ui {

/// Runs a model on images or videos in the background, and keeps all that it finds, so that another
/// threshold or choice of classes needs no new prediction.
class PredictionResults : public QObject {
    Q_OBJECT

public:
    static constexpr double leastThreshold = tailScore;

    explicit PredictionResults(Document& document, QObject* parent = nullptr);

    /// `run` may also be the project's folder, or the ready-made model's name.
    void predict(const Path& run, const std::vector<Path>& inputs);
    void clear();
    void select(ResultSelection selection);
    /// With the selection as it is now.
    void save(const ResultDestination& destination);

    const ModelDescription& model() const { return m_model; }
    const ResultSelection& selection() const { return m_selection; }
    std::size_t size() const { return m_size; }
    /// With the selected detections. They have track ids once the totals are in.
    FrameResult at(std::size_t index) const;
    /// Empty while they are being worked out.
    const std::optional<ResultTotals>& totals() const { return m_totals; }
    /// For predicting and saving.
    BackgroundTask& task() { return m_task; }

signals:
    /// There is another model, or none.
    void reset();
    void changed();
    void saved(const headroom::Path& path);

private:
    struct Selected {
        std::shared_ptr<ResultLog> log;
        ResultTotals totals;
    };

    void follow();
    void applySelection();

    Document& m_document;
    ModelDescription m_model;
    ResultSelection m_selection;
    std::shared_ptr<ResultLog> m_found;
    std::shared_ptr<ResultLog> m_selected;
    std::size_t m_size = 0;
    std::optional<ResultTotals> m_totals;
    bool m_isPredicting = false;
    std::function<void()> m_next; ///< A prediction that waits for the last one to stop.
    QTimer m_poll;
    LatestAnswer<Selected> m_selecting;
    BackgroundTask m_task;
};

} // namespace headroom::ui

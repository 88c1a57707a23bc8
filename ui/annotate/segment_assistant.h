#pragma once

#include "engine/commands/prediction/segment.h"
#include "ui/document/document.h"

#include <QTimer>

#include <deque>

namespace headroom::ui {

/// Puts prompts to the segmenter in the background. Every click is answered, in order. Of the
/// previews only the latest is, and images are encoded ahead while there is nothing else to do.
///
/// It has a worker of its own, so that a click never waits for other predictions.
class SegmentAssistant : public QObject {
    Q_OBJECT

public:
    struct Question {
        PromptedImage image; ///< With one prompt, or none.
        ShapeKind kind = ShapeKind::Bitmap;
        /// Called on this object's thread, unless the mask is empty.
        std::function<void(const Shape&)> receive;
    };

    explicit SegmentAssistant(Document& document, QObject* parent = nullptr);

    void ask(Question question);
    void preview(std::optional<Question> question);
    /// In place of any that are still waiting.
    void encodeAhead(const std::vector<Path>& files);
    bool isBusy() const { return m_task.isRunning() && m_running != Urgency::Ahead; }

signals:
    /// What a user is waiting for. Empty if nothing.
    void statusChanged(const QString& status);
    void answered();

private:
    enum class Urgency { Click, Preview, Ahead };

    void startNext();
    void start(const Question& question, Urgency urgency);
    void dropAll();

    Document& m_document;
    std::shared_ptr<PredictionSession> m_session =
        std::make_shared<PredictionSession>(std::chrono::minutes(5));
    std::deque<Question> m_clicks;
    std::optional<Question> m_preview;
    std::deque<Path> m_ahead;
    Urgency m_running = Urgency::Ahead;
    bool m_hasFailed = false; ///< Then only a click tries again.
    int m_project = 0;        ///< Counts them, so that an answer for an earlier one is dropped.
    QTimer m_lull;
    QTimer m_patience;
    BackgroundTask m_task;
};

} // namespace headroom::ui

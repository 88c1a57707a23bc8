#pragma once

#include "engine/commands/prediction/suggest.h"
#include "ui/annotate/image_editor.h"

#include <QTimer>

namespace headroom::ui {

/// Keeps the quick model up to date in the background, and offers its suggestions on each
/// unlabelled image that is opened. It learns again whenever an image is left whose labels changed.
class QuickAssistant : public QObject {
    Q_OBJECT

public:
    QuickAssistant(Document& document, ImageEditor& editor, QObject* parent = nullptr);

    void setActive(bool active);
    /// The unlabelled images that come after the current one.
    void expect(std::vector<ImageId> upcoming);
    /// Empty until it has been learnt, and while the project has other classes than it does.
    std::optional<QuickModel> model() const;
    /// How good it is so far, or what it lacks.
    QString status() const;

signals:
    void changed();

private:
    void noteEdit(const Edit& edit);
    void takeLabels();
    void learnIfDue();
    void offer();
    void predictNext();
    void forget();

    Document& m_document;
    ImageEditor& m_editor;
    std::shared_ptr<PredictionSession> m_learningSession = std::make_shared<PredictionSession>();
    bool m_isActive = false;
    bool m_hasNewLabels = true;
    std::vector<ImageId> m_latest; ///< Edited, the latest first.
    std::optional<QuickLabels> m_due;
    std::optional<QuickModel> m_model;
    ShapeKind m_kind = ShapeKind::Box;
    QString m_problem;
    QTimer m_retry; ///< Runs while learning waits for a training.
    std::vector<ImageId> m_upcoming;
    std::map<ImageId, SuggestionResults> m_found;
    std::set<ImageId> m_asked; ///< Of the current model.
    LatestAnswer<std::optional<QuickModel>> m_learning;
    LatestAnswer<std::pair<ImageId, SuggestionResults>> m_predicting;
};

} // namespace headroom::ui

#pragma once

#include "engine/commands/runs/runs.h"
#include "engine/planning/recommendation.h"

#include <QDialog>

namespace headroom::ui {

/// The catalogue side by side, with the model that suits this machine and dataset marked.
class ModelDialog : public QDialog {
    Q_OBJECT

public:
    ModelDialog(const RecommendationInputs& given, const std::vector<RunRecord>& runs,
                const QString& current, QWidget* parent);

signals:
    void chosen(const QString& model);
};

} // namespace headroom::ui

#pragma once

#include "ui/document/document.h"

#include <QWidget>

class QLabel;
class QListWidget;
class QPushButton;

namespace headroom::ui {

/// What imports reported and what is unhealthy now. Checked in the background, only while shown.
class ProblemPanel : public QWidget {
    Q_OBJECT

public:
    ProblemPanel(Document& document, const QList<QAction*>& remedies, QWidget* parent = nullptr);

signals:
    void imageChosen(headroom::ImageId id);

protected:
    void showEvent(QShowEvent* /*event*/) override { check(); }

private:
    void check();
    void list(std::vector<Problem> problems);
    void offerMerge();
    void openImageOf(int row);

    Document& m_document;
    QLabel* m_summary;
    QListWidget* m_list;
    QPushButton* m_merge;
    std::pair<ClassId, ClassId> m_twins;
    std::vector<Problem> m_problems;
    LatestAnswer<std::vector<Problem>> m_check;
};

} // namespace headroom::ui

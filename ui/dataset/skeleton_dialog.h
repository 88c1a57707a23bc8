#pragma once

#include "ui/document/document.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QListWidget;

namespace headroom::ui {

/// Names, orders and joins the keypoints of a class. It deletes itself when it is closed.
class SkeletonDialog : public QDialog {
    Q_OBJECT

public:
    SkeletonDialog(Document& document, const ObjectClass& objectClass, QWidget* parent);

    void accept() override;

private:
    /// A keypoint's key is its place in the old skeleton, or a higher number if it is new.
    int keyAt(int row) const;
    void append(const QString& name);
    void addTyped();
    void showLinks();

    Document& m_document;
    ObjectClass m_class;
    std::set<std::pair<int, int>> m_links; ///< Of keys, the lower first.
    int m_nextKey = 0;
    QLineEdit* m_newName;
    QListWidget* m_names;
    QListWidget* m_linked;
    QLabel* m_problem;
};

} // namespace headroom::ui

#include "core/learn/objectives/quadratic_programme.h"

#include <libalglib/optimization.h>

#include "core/base/error.h"

namespace tapcut {

Eigen::VectorXd solveOneSlack(const std::vector<CuttingPlane>& planes, double c, int firstNonNegative) {
    const Eigen::Index weights = planes.front().slope.size();
    const auto rows = static_cast<Eigen::Index>(planes.size());
    const auto vector = [](const Eigen::VectorXd& values) {
        alglib::real_1d_array array;
        array.setcontent(values.size(), values.data());
        return array;
    };
    using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const auto matrix = [](const Rows& values) {
        alglib::real_2d_array array;
        array.setcontent(values.rows(), values.cols(), values.data());
        return array;
    };
    Rows constraints(rows, weights + 1);
    Eigen::VectorXd offsets(rows);
    for (Eigen::Index row = 0; row < rows; ++row) {
        constraints.row(row) << planes[row].slope.transpose(), 1;
        offsets[row] = planes[row].offset;
    }
    Eigen::VectorXd lower = Eigen::VectorXd::Zero(weights + 1);
    lower.head(firstNonNegative).setConstant(-HUGE_VAL);

    try {
        alglib::minqpstate state;
        alglib::minqpcreate(weights + 1, state);
        alglib::sparsematrix quadratic;
        alglib::sparsecreate(weights + 1, weights + 1, weights, quadratic);
        for (Eigen::Index index = 0; index < weights; ++index) alglib::sparseset(quadratic, index, index, 1);
        alglib::minqpsetquadratictermsparse(state, quadratic, true);
        alglib::minqpsetlinearterm(state, vector(c * Eigen::VectorXd::Unit(weights + 1, weights)));
        alglib::minqpsetbc(state, vector(lower), vector(Eigen::VectorXd::Constant(weights + 1, HUGE_VAL)));
        alglib::minqpsetlc2dense(state, matrix(constraints), vector(offsets),
                                 vector(Eigen::VectorXd::Constant(rows, HUGE_VAL)));
        alglib::minqpsetscale(state, vector(Eigen::VectorXd::Ones(weights + 1)));
        (weights > 100 ? alglib::minqpsetalgosparseipm : alglib::minqpsetalgodenseipm)(state, 1e-10,
                                                                                       alglib::xdefault);
        alglib::minqpoptimize(state);
        alglib::real_1d_array solution;
        alglib::minqpreport report;
        alglib::minqpresults(state, solution, report);
        return Eigen::Map<const Eigen::VectorXd>(solution.getcontent(), weights)
            .cwiseMax(lower.head(weights));
    } catch (const alglib::ap_error& error) {
        throw Error(text("The quadratic programme failed (", error.msg, "). Try another -C."));
    }
}

}  // namespace tapcut

#include <halocline/base/refusal.hpp>
#include <halocline/kernels/diffusion_pass.hpp>
#include <halocline/solvers/heat/problem.hpp>

namespace halocline::heat {

stencil::Job Problem::job() const {
  stencil::Job job =
      job_for(diffusion_form(dimensions()), max_pass_steps(dimensions()), fmt::format("heat/{}d", dimensions()));
  for (int measured = 2; measured <= job.blocking.steps; measured *= 2) job.measured_steps.push_back(measured);
  return job;
}

void check_rate(double rate, int dimensions) {
  refuse_if(!(rate >= 0 && rate <= 0.5 / dimensions), "a rate of {} is unstable: in {}D it must be from 0 to 1/{}",
            rate, dimensions, 2 * dimensions);
}

}  // namespace halocline::heat

#pragma once

// The functions that emit the parts of a reproducer.

#include "model/contract.h"
#include "oracle/call_expectation.h"
#include "repro/code_writer.h"

namespace gemmfuzz {

/// Declares an operand with its tables, and fills it.
void write_operand(CodeWriter& out, const ReproCall& repro_call, const OperandSpec& operand, std::int64_t granule);

void write_cblas_declaration(CodeWriter& out, const Call& call);
void write_cblas_call(CodeWriter& out, const ReproCall& repro_call);

/// Emits code that stores the call's status in `status` and the expected statuses in `allowed`, each named with
/// `repro_call.suffix`.
void write_cublas_call(CodeWriter& out, const ReproCall& repro_call, const ContractResult& contract);
// These write the body of a function that returns a status.
void write_cublas_api_call(CodeWriter& out, const ReproCall& repro_call);
void write_lt_call(CodeWriter& out, const ReproCall& repro_call, const ContractResult& contract);

/// Returns the argument expression for A, B, C, D, alpha or beta.
std::string format_argument(const ReproCall& repro_call, OperandRole role);
std::string format_enumerator(DataType type);
std::string format_enumerator(Transpose op);
std::string format_enumerator(ComputeType compute);
/// Returns an initializer for a scalar of the call's scale type.
std::string format_scalar_literal(const Call& call, double real, double imaginary);
std::string_view get_scalar_type_name(const Call& call);

}  // namespace gemmfuzz

"""numba's compiler, with the work left out that kernels do not need. Every new user waits for it.

numba optimises each function and makes machine code of it, and does both again inside each
caller. Here a piece of a kernel is only translated, and the whole kernel is optimised once.
"""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar

import llvmlite.binding as llvm
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder, compile_extra
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.extending import intrinsic

# Kernels have no `with`, closures, comprehensions, `raise`, or tests that only some types pass.
_IDLE_PASSES = {
    "with_lifting",
    "inline_closure_likes",
    "rewrite_semantic_constants",
    "dead_branch_prune",
    "Rewrite dynamic raises",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
    "find_literally",
    "literal_unroll",
    "LiteralPropagation",
    "inline_overloads",
    "nopython_rewrites",
    "annotate_types",
}


class _Code(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)


class _PieceCode(_Code):
    def finalize(self) -> None:
        self._finalized = True


class _KernelCode(_Code):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions if module.name == "wrapper" else ():
            if not function.is_declaration:  # it unpacks Python's arguments, and no more
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization, tuning.loop_unrolling = True, False
        builder = llvm.create_pass_builder(self.codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class KernelCompiler(CompilerBase):  # type: ignore[misc]
    code: ClassVar[type[_Code]] = _KernelCode

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.library = self.code(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [own for own in pipeline.passes if own[0].name() not in _IDLE_PASSES]
        pipeline._ENFORCING = False  # or it would analyse the function again after every pass
        pipeline.finalize()
        return [pipeline]


def _plain(kind: Any) -> Any:
    """A constant has a type of its own, for which a piece would be compiled once more."""
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.Tuple([*map(_plain, kind)])
    return types.unliteral(kind)


def piece(function: Callable[..., Any], *, inline: bool) -> Any:
    """What a kernel calls, to have `function` translated into its own code."""
    translations: dict[tuple[Any, bool], Any] = {}

    class Compiler(KernelCompiler):
        code = _PieceCode

        def define_pipelines(self) -> list[Any]:
            # They change only now, because numba compiles its own helpers again for new flags.
            flags = self.state.flags = self.state.flags.copy()
            flags.no_compile, flags.no_cpython_wrapper, flags.forceinline = True, True, inline
            return super().define_pipelines()

    def translated(kinds: tuple[Any, ...]) -> Any:
        flags = ConfigStack().top()  # the caller's, which say whether references are counted
        if (key := (kinds, flags.nrt)) not in translations:
            contexts = cpu_target.typing_context, cpu_target.target_context
            translations[key] = compile_extra(
                *contexts, function, kinds, None, flags.copy(), {}, pipeline_class=Compiler
            )
        return translations[key]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        own = translated(signature.args)
        context.add_linking_libs([own.library, *own.library._linking_libraries])
        return context.call_internal(builder, own.fndesc, signature, args)

    def typing(_: Any, *kinds: Any) -> Any:
        return translated(tuple(map(_plain, kinds))).signature, generate

    context = inspect.Parameter("_", inspect.Parameter.POSITIONAL_ONLY)
    signature = inspect.Signature([context, *inspect.signature(function).parameters.values()])
    typing.__name__, typing.__dict__["__signature__"] = function.__name__, signature
    return intrinsic(typing)

<!-- Default classes, includes, degrees and every orientation form. -->
<mujoco model="classes">
  <compiler eulerseq="zYx" settotalmass="9"/>
  <option gravity="0.3 -0.2 -9" timestep="0.004"/>
  <include file="parts/defaults.xml"/>
  <worldbody>
    <body name="base" pos="0.1 0.2 1" euler="10 20 30" childclass="limb">
      <joint name="base" type="free" armature="0" damping="0" stiffness="0"/>
      <geom class="slab" size="0.2"/>
      <geom class="main" size="0.06" pos="0 0.1 0.1"/>
      <body name="upper" pos="0.3 0 0" axisangle="1 2 3 40">
        <joint name="shoulder" axis="0 2 1" pos="-0.05 0 0" ref="15" springref="-20"/>
        <geom fromto="0 0 0 0.2 0.05 -0.1"/>
        <frame pos="0.2 0.05 -0.1" euler="0 30 0" childclass="thin">
          <body name="lower" xyaxes="1 1 0 -1 2 1">
            <joint name="elbow"/>
            <joint name="reach" type="slide" axis="1 0 0" range="-0.1 0.2" ref="0.05"/>
            <geom type="box" fromto="0 0 0 0.1 0.1 0.2" mass="0.7"/>
          </body>
        </frame>
      </body>
      <include file="parts/tail.xml"/>
    </body>
  </worldbody>
  <actuator>
    <position joint="shoulder" class="limb" inheritrange="0.5"/>
    <general joint="elbow" class="limb" gear="-2" ctrlrange="-1 1"/>
    <motor joint="reach" gear="3" ctrlrange="-1 2" forcerange="-0.5 1"/>
    <position joint="tail" gear="0 2 0" kp="1" dampratio="0.7" ctrlrange="-0.5 0.5"/>
  </actuator>
  <keyframe>
    <key name="thrown" qvel="1 0 2 0.5 0 1" ctrl="0.2 0.1 0 0"/>
  </keyframe>
</mujoco>
